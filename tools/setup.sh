# shellcheck shell=bash
# Sourced by tools/segdel and tools/test: install what is missing.

CHECKOUT=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")
CACHE=$(realpath -m \
    "${SEGDEL_CACHE_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/segdel}")
POLICY=/usr/sbin/policy-rc.d

# Under sudo, bytecode would leave root's files in the user's checkout.
export PYTHONDONTWRITEBYTECODE=1

function fail {
    echo "segdel: $*" >&2
    exit 2
}

# fail_install LOG CAUSE...: a full disk is the likelier cause, if it is full.
function fail_install {
    local log=$1
    shift
    if grep -qsiE 'no space left|enough free space' "$log" ||
        [[ $(df --output=avail -k "$CACHE" | tail -n 1) -lt 1024 ]]; then
        fail "the disk is full; free some space, or set SEGDEL_CACHE_DIR" \
            "(now $CACHE) to a folder on another"
    fi
    fail "$*; see $log"
}

function require_root {
    [[ $EUID == 0 ]] ||
        fail "a lab needs root to make its namespaces; run this with sudo"
}

function boot_links {
    find /etc/systemd/system /etc/rc?.d -type l \
        \( -path '*.wants/*' -o -path '*.requires/*' -o -name 'S[0-9]*' \) \
        2>/dev/null | sort || true
}

# Debian starts and enables a daemon when it installs it. This undoes the
# enabling, and removes the policy that forbade the start.
function restore_host {
    local links_before=$1 link
    comm -13 <(echo "$links_before") <(boot_links) | while read -r link; do
        if [[ $link == /etc/systemd/* ]]; then
            rm -f "$link"
        else
            update-rc.d "${link##*/S??}" disable || true
        fi
    done
    rm -f $POLICY
    if [[ -e $POLICY.segdel || -L $POLICY.segdel ]]; then
        mv $POLICY.segdel $POLICY
    fi
}

function apt_install {
    local links
    links=$(boot_links)
    # shellcheck disable=SC2064  # The locals are gone when the trap runs.
    trap "restore_host ${links@Q}" EXIT
    if [[ -e $POLICY ]] && ! grep -q segdel $POLICY; then
        mv $POLICY $POLICY.segdel
    fi
    printf '#!/bin/sh\n# segdel is installing packages.\nexit 101\n' >$POLICY
    chmod 755 $POLICY
    apt-get update -qq &&
        DEBIAN_FRONTEND=noninteractive apt-get install -qq \
            --no-install-recommends -o DPkg::Lock::Timeout=300 "$@"
}

# install_packages PROFILE...: what bindep.txt lists for them.
function install_packages {
    local package profile missing=()
    # Elsewhere, segdel itself names the programs that it cannot find.
    command -v apt-get >/dev/null || return 0
    for profile in "$@"; do
        while read -r package; do
            [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>&1) == \
                installed ]] || missing+=("$package")
        done < <(sed -n "s/ \[platform:dpkg $profile\]$//p" \
            "$CHECKOUT/bindep.txt")
    done
    [[ ${#missing[@]} != 0 ]] || return 0

    echo "segdel: installing ${missing[*]}" >&2
    (apt_install "${missing[@]}") >"$CACHE/apt.log" 2>&1 </dev/null ||
        fail_install "$CACHE/apt.log" "apt-get could not install them"
}

function build_venv {
    local lock=$1
    export UV_CACHE_DIR=$CACHE/uv UV_SYSTEM_CERTS=1
    rm -rf "$VENV"
    python3 -m venv "$VENV" &&
        "$VENV/bin/pip" install --constraint "$lock" uv &&
        "$VENV/bin/uv" pip install --python "$VENV" --compile-bytecode \
            --no-deps --requirements "$lock" --editable "$CHECKOUT" &&
        rm -rf "$CHECKOUT"/*.egg-info &&
        touch "$VENV/.complete"
}

# install_venv NAME: set VENV to this checkout with tools/locks/NAME.txt.
function install_venv {
    local lock=$CHECKOUT/tools/locks/$1.txt key
    key=$(cat "$lock" "$CHECKOUT/setup.cfg" - <<<"$CHECKOUT" | sha256sum)
    VENV=$CACHE/tools/$1-${key:0:12}
    [[ -e $VENV/.complete && -x $VENV/bin/python ]] && return

    echo "segdel: installing the Python packages of $1.txt, once" >&2
    (build_venv "$lock") >"$CACHE/pip.log" 2>&1 </dev/null ||
        fail_install "$CACHE/pip.log" "that needs PyPI, and Python 3.11 or" \
            "later with its venv module (python3-venv)"
}

# extra_profiles ARGUMENT...: print the profiles that segdel's --with asks for.
function extra_profiles {
    local word before=
    for word in "$@"; do
        [[ $word != -- ]] || break
        if [[ $before=$word =~ (^|=)--w(i|it|ith)?=(ovn|galera)$ ]]; then
            echo "${BASH_REMATCH[3]}"
        fi
        before=$word
    done
}

# set_up LOCK [PROFILE...]
function set_up {
    mkdir -p "$CACHE/tools" 2>/dev/null ||
        fail "cannot make $CACHE; set SEGDEL_CACHE_DIR to a folder of yours"
    {
        flock 9
        install_packages "${@:2}"
        install_venv "$1"
    } 9>"$CACHE/tools/lock"
}
