"""get FILE SECTION OPTION, or set FILE (SECTION OPTION VALUE)..."""

import configparser
import sys

if __name__ == '__main__':
    action, path, *words = sys.argv[1:]
    ini = configparser.ConfigParser(interpolation=None, default_section='')
    ini.read(path)
    if action == 'get':
        print(ini.get(*words, fallback=''))
    else:
        for at in range(0, len(words), 3):
            section, option, value = words[at:at + 3]
            ini.read_dict({section: {option: value}})
        with open(path, 'w') as file:
            ini.write(file)
