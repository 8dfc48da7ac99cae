# shellcheck shell=sh disable=SC2016 # The programs in single quotes are awk's.
# The search for tokens on a node, which is sent after host.sh. It is given no secret. It tells only places, and a salted
# hash of what looks like a token there. Its stages pass each other lines of three fields, with tabs between.

TAB=$(printf '\t')

# look(kind, place, line) tells of each UUID, each UUID in base64, and the value of each token setting. A setting is
# Consul's if its name says so, or if it is called just "token" and the last block that was opened was Consul's.
LOOK='
BEGIN {
    OFS = "\t"
    four = "[0-9a-fA-F][0-9a-fA-F][0-9a-fA-F][0-9a-fA-F]"
    uuid = four four "-" four "-" four "-" four "-" four four four
    opens = "[a-z_]*\"?( \"[a-z]*\")?[ \t]*[:=]?[ \t]*([{[]|$)"
}
function tell(kind, place, value) {
    if ((kind, place, value) in told || place in cut) return
    if (++values > 2000) {
        cut[place]
        print "unreadable", place, "too many values there and before it look like tokens"
        return
    }
    told[kind, place, value]
    traced[place]
    print kind, place, value
}
function enter(text,    ours, theirs) {
    if (length(text) > 400) text = substr(text, length(text) - 400)
    if (text ~ /^[ \t]*\[[a-z_.]*\]/) inConsul = text ~ /consul/
    ours = text ~ ("(^|[^a-z.])consul" opens) ? lastOf(text, "consul") : 0
    theirs = text ~ ("(^|[^a-z.])(vault|nomad|seal)" opens) ? lastOf(text, "vault|nomad|seal") : 0
    if (ours || theirs) inConsul = ours > theirs
}
function lastOf(text, pattern,    parts, count) {
    count = split(text, parts, pattern)
    return length(text) - length(parts[count])
}
function settings(kind, place, line,    lower, before, after, name, value, count) {
    lower = tolower(line)
    while (count++ < 200 && match(lower, /token["\047]?[ \t]*[:=][ \t]*["\047]?/)) {
        before = substr(lower, 1, RSTART - 1)
        after = RSTART + RLENGTH
        enter(before)
        name = substr(before, length(before) > 60 ? length(before) - 60 : 1)
        sub(/^.*[^a-z0-9_.-]/, "", name)
        line = substr(line, after)
        lower = substr(lower, after)
        value = substr(line, 1, 300)
        sub(/["\047 \t\r,;&\\].*/, "", value)
        if (name ~ /consul/ || (inConsul && name ~ /^(-*|acl_)$/)) {
            if (value != "") tell(kind, place, value)
            if (value ~ ("^" uuid "$")) tell("setting", place, value)
        } else if (length(value) >= 16) tell(kind, place, value)
    }
    if (lower ~ /consul|vault|nomad|seal|^[ \t]*\[/) enter(lower)
}
function look(kind, place, line,    count, words, i, word) {
    if (line !~ /^[ \t]*(#|\/\/|;)/) settings(kind, place, line)
    if (length(line) < 36) return
    count = split(line, words, /[^A-Za-z0-9+\/-]+/)
    for (i = 1; i <= count; i++) {
        word = words[i]
        if (length(word) >= 48 && length(word) <= 52 && word ~ /^[MNOYZ][A-Za-z0-9]*$/) tell(kind, place, substr(word, 1, 48))
        while (length(word) >= 36 && !(place in cut) && match(word, uuid)) {
            tell(kind, place, substr(word, RSTART, RLENGTH))
            word = substr(word, RSTART + RLENGTH)
        }
    }
}
'

# Reads what read_processes prints. It leaves out Keyturn's own shells with their children, and whatever started this one.
# Of a Consul agent it tells only that it runs, since its slots and its configuration are read by other means.
PROCESSES='
/^grep: .*\/environ: Permission denied/ { denied[substr($2, 1, index($2, "/") - 1)] }
/^l.* [0-9]+\/cwd/ {
    match($0, / [0-9]+\/cwd/)
    pid = substr($0, RSTART + 1, RLENGTH - 5)
    owner[pid] = $3 " " $4
    folder[pid] = substr($0, RSTART + RLENGTH + 4)
}
/^[0-9]+\/[a-z]+:/ {
    pid = substr($0, 1, index($0, "/") - 1)
    part = substr($0, length(pid) + 2, index($0, ":") - length(pid) - 2)
    text[pid, part] = text[pid, part] substr($0, index($0, ":") + 1) "\001"
    if (part == "cmdline") running[pid]
}
function unitOf(groups,    lines, count, i, unit) {
    count = split(groups, lines, "\001")
    for (i = 1; i <= count && unit == ""; i++) {
        if (lines[i] !~ /^(0:|[0-9]+:name=systemd):/) continue
        unit = lines[i]
        sub(/^[^\/]*(\/[^\/]*\.slice)*\/?/, "", unit)
        sub(/\/.*/, "", unit)
    }
    return sub(/\.service$/, "", unit) && unit !~ /^(user@|ssh|cron|atd$|getty|serial-getty|containerd$|docker$)/ ? unit : "-"
}
function isOurs(pid,    depth) {
    for (; pid in running && depth++ < 100; pid = parent[pid]) if (index(text[pid, "cmdline"], loader)) return 1
}
function names(pid, path, how) {
    if (path !~ /^\//) path = folder[pid] "/" path
    while (sub(/\/\.?\//, "/", path) || sub(/\/\.?$/, "", path)) continue
    if (path ~ /^\/./ && path !~ /\t/ && path !~ /^\/(proc|sys|dev)\//) print how, pid, path
}
function arguments(pid, count, words,    i, option, value) {
    inConsul = program[pid] ~ /consul/
    for (i = 2; i <= count; i++) {
        option = words[i] !~ /^-/ && words[i - 1] ~ /^-[^=]*$/ ? words[i - 1] "=" : ""
        look("in-arguments", pid, option words[i])
        if (option words[i] ~ /^--?(exec|template=.*:.*:)/) print "commands", pid, "-"
        value = words[i]
        if (match(value, /^-[^=]*=/)) {
            option = substr(value, 1, RLENGTH)
            value = substr(value, RLENGTH + 1)
        }
        if (value == "" || value ~ /^-/) continue
        if (option ~ /^--?config/ && program[pid] ~ /^(nomad|vault|consul|envconsul)/) names(pid, value, "loads")
        else if (option ~ /conf|token.?file/ || value ~ /\.(hcl|json|ya?ml|toml|conf|cfg|ini|env|properties|token)$/) names(pid, value, "opens")
        else names(pid, value, "names")
    }
}
function variables(pid,    count, words, i) {
    count = split(text[pid, "environ"], words, "\001")
    for (i = 1; i <= count; i++) {
        inConsul = 0
        look("in-environment", pid, words[i])
        if (match(words[i], /^CONSUL[A-Z_]*TOKEN_FILE=/)) names(pid, substr(words[i], RLENGTH + 1), "opens")
        else if (match(words[i], /^[A-Za-z0-9_]*=\//)) names(pid, substr(words[i], RLENGTH), "names")
    }
}
END {
    for (pid in running) {
        status = text[pid, "stat"]
        match(status, /\(.*\)/)
        program[pid] = substr(status, RSTART + 1, RLENGTH - 2)
        split(substr(status, RSTART + RLENGTH + 1), fields, " ")
        parent[pid] = fields[2]
        started[pid] = fields[20]
    }
    for (pid = self; pid in running && !(pid in above); pid = parent[pid]) above[pid]
    for (pid in running) {
        if (pid in above || isOurs(pid) || started[pid] == "") continue
        gsub(/[\t\001]/, " ", program[pid])
        print "process", pid, started[pid] " " (pid in owner ? owner[pid] : "- -") " " unitOf(text[pid, "cgroup"]) " " program[pid]
        count = split(text[pid, "cmdline"], words, "\001")
        if (program[pid] ~ /^consul/ && words[2] == "agent") continue
        hidden += pid in denied
        arguments(pid, count, words)
        variables(pid)
    }
    if (hidden) print "unreadable", "the environment of " hidden " processes", "permission denied"
}
'

# Reads the lines about processes, and then what find prints. Of the paths that processes name, it passes on only the
# files in which something looks like a token.
FILES='
BEGIN { FS = "\t"; nul = sprintf("%c", 0) }
$1 == "names" || $1 == "opens" || $1 == "loads" { named[$3] = named[$3] " " $2; if ($1 == "loads") loaded[$3] = loaded[$3] " " $2; next }
NF == 3 { print; next }
/^find: / && !/No such file|loop|levels of symbolic/ {
    gsub(/["\047`]/, "")
    match($0, /: [^:]*$/)
    print "unreadable", substr($0, 7, RSTART - 7), tolower(substr($0, RSTART + 2))
}
function readers(pids, file,    count, each, i) {
    count = split(pids, each, " ")
    for (i = 1; i <= count; i++) print "reads", each[i], file
}
/^\// && !($0 in seen) {
    file = $0
    seen[file]
    if (++files > 20000 || bytes > 64 * 1048576) {
        print "unreadable", file, "the search stopped here, after 20,000 files or 64 MiB"
        exit
    }
    inConsul = file ~ /consul[^\/]*(\/[^\/]*)?$/
    for (lines = 0; (status = (getline line < file)) > 0; ) {
        bytes += length(line) + 1
        if (length(nul) && index(line, nul)) gsub(/[^ -~]/, "", line)
        if (!lines) sub(/^\357\273\277/, "", line)
        sub(/\r$/, "", line)
        if (line == "") continue
        look("in-file", file, line)
        if (file ~ /\.(hcl|json)$/ && line ~ /^([^#]*[^a-z_#])?(command|exec)"?[ \t]*[:={]/) commands[file]
        last = line
        lines++
    }
    close(file)
    if (lines == 1 && file ~ /token[^\/]*$/ && last ~ /^[!-~]+$/ && last !~ /[:=]/) settings("in-file", file, "token=" last)
    if (status < 0) print "unopened", file, "-"
    if (file in commands) print "commands", file, "-"
    else if (!(file in traced)) next
    print "file", file, "-"
    readers(named[file], file)
    for (above = file; sub(/\/[^\/]*$/, "", above) && above != ""; ) readers(loaded[above], file)
}
'

# PROC: each process's files, line by line after their names, with \001 in place of NUL. Then the working folders.
read_processes() (
    cd "$1" || exit
    for pid in [0-9]*; do
        printf '%s/stat %s/cgroup %s/cmdline %s/environ\n' "$pid" "$pid" "$pid" "$pid"
    done | xargs grep -a '' /dev/null 2>&1 | tr '\0' '\001'
    printf '%s\n' [0-9]*/cwd | xargs ls -ldn
) 2>/dev/null

# ROOT: the environment files that systemd units name.
list_environment_files() (
    IFS='
'
    # shellcheck disable=SC2013 # Each line is a pattern, which is to be expanded.
    for file in $(grep -rhs '^[[:space:]]*EnvironmentFile=' "$1/etc/systemd/system" "$1/lib/systemd/system" "$1/usr/lib/systemd/system" |
        sed -n 's/%[a-zA-Z]/*/g; s/[[:space:]]*$//; s/^[^=]*= *-\{0,1\}\//\//p' | sort -u); do
        printf 'opens\t-\t%s\n' "$file"
    done
)

# LIMIT PLACE...: the files in those places, and in those that the lines on standard input add.
list_files() {
    limit=$1
    shift
    while IFS=$TAB read -r how _ place; do
        case $how in
        loads) [ ! -e "$place" ] || set -- "$@" "$place" ;;
        opens) [ ! -f "$place" ] || set -- "$@" "$place" ;;
        esac
    done
    [ $# -eq 0 ] || find -L "$@" \
        \( -name '*.wants' -o -name '*.requires' -o -name .git -o -name '.*.keyturn-work' -o -path '/proc/*' -o -path '/sys/*' \) -prune -o \
        -name '*[[:cntrl:]]*' -prune -exec printf 'unreadable\t%s\t%s\n' 'a file or folder' 'its name has a control character' \; -o \
        -type f \( -size "+${limit}c" -exec printf "unreadable\\t%s\\tlarger than $((limit / 1048576)) MiB\\n" {} + -o -print \) 2>&1
}

# PATH: where it leads, and the listing of that file and of each folder above it.
say_access() {
    real=$(readlink -f "$1")
    say real "$1" "${real:=$1}"
    say changed "$1" "$(date -r "$1" +%s 2>/dev/null)"
    file=$1
    set --
    while [ -n "$real" ]; do
        set -- "$@" "$real"
        real=${real%/*}
    done
    say access "$file" "$(ls -ldnL "$@" 2>/dev/null)"
}

# SALT ROOT LIMIT LOADER PLACE... With no place at all, only what the processes name is read.
search() {
    salt=$1
    root=$2
    limit=$3
    loader=$4
    shift 4
    export LC_ALL=C
    for tool in awk find grep sha256sum tr xargs; do
        command -v "$tool" >/dev/null || fail '' "it has no $tool"
    done
    for place in "$@"; do
        shift
        if [ -e "$place" ]; then set -- "$@" "$place"; else say_absent "$place"; fi
    done
    [ -d "$root/proc" ] || say unreadable 'its processes' 'there is no /proc'
    say booted '' "$(sed -n 's/^btime //p' /proc/stat 2>/dev/null)"
    found=$(read_processes "$root/proc" | awk -v self=$$ -v loader="$loader" "$LOOK$PROCESSES") || fail '' 'its awk failed'
    {
        printf '%s\n' "$found"
        {
            printf '%s\n' "$found"
            list_environment_files "$root"
        } | list_files "$limit" "$@"
    } | { awk "$LOOK$FILES" || printf 'failed\t-\tits awk failed\n'; } | while IFS=$TAB read -r word name text; do
        case $word in
        in-* | setting)
            printf '%s\0%s\0' "$word" "$name"
            printf %s "$salt$text" | sha256sum
            printf '\0'
            ;;
        file) say_access "$name" ;;
        unopened) [ ! -e "$name" ] || say unreadable "$name" 'permission denied' ;;
        *) say "$word" "$name" "$text" ;;
        esac
    done
}
