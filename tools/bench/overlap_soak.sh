#!/usr/bin/env bash
# In a lab: run many rounds of each overlap, then look in the database.
# Usage: segdel lab --neutron 29.0.0 -- $PWD/tools/bench/overlap_soak.sh 300
set -euo pipefail

printf '[segdel]\noverlap_rounds = %d\n' "${1:?give the number of rounds}" \
    >>etc/tempest.conf

# A scenario unbinds its port after each round, and triggers do not see a
# foreign key's SET NULL. So count such levels as they are removed.
mariadb --no-defaults neutron <<'SQL'
CREATE TABLE dangling (port_id VARCHAR(36));
CREATE TRIGGER note_dangling BEFORE DELETE ON ml2_port_binding_levels
    FOR EACH ROW INSERT INTO dangling
        SELECT OLD.port_id FROM DUAL WHERE OLD.segment_id IS NULL;
SQL

status=0
stestr --group-regex '.*' run --concurrency 2 OverlapTest || status=1
grep -ho 'Wins in.*' logs/tempest.log || true

dangling=$(mariadb --no-defaults --skip-column-names neutron -e '
    SELECT (SELECT COUNT(*) FROM dangling) + COUNT(*)
    FROM ml2_port_binding_levels WHERE segment_id IS NULL')
errors=$(grep -Ec 'Request \(.*\): 5[0-9][0-9] ' logs/tempest.log || true)
echo "Binding levels with no segment: $dangling. Answers with 5xx: $errors."
[[ $status == 0 && $dangling == 0 && $errors == 0 ]]
