# shellcheck shell=sh
# What Keyturn does on a node. It arrives on standard input with one call after it, and needs only a POSIX shell.
# Each answer is three fields, each ended by a NUL: a word, a name, and text or hexadecimal bytes.

say() {
    printf '%s\0%s\0%s\0' "$1" "$2" "$3"
}

# Standard input as an answer. A failure to read it spoils the hexadecimal on purpose.
say_bytes() {
    printf '%s\0%s\0' "$1" "$2"
    od -An -v -tx1 || printf '!'
    printf '\0'
}

fail() {
    say failed "$1" "$2"
    finish
}

finish() {
    say end '' ''
    exit 0
}

# A path below a folder that may not be searched looks just like one that does not exist.
say_absent() {
    above=$1
    while [ ! -e "$above" ]; do
        above=${above%/*}
        : "${above:=/}"
    done
    if [ -d "$above" ] && [ ! -x "$above" ]; then
        say unreadable "$1" 'permission denied'
    else
        say missing "$1" ''
    fi
}

list_folder() {
    cd "$1" 2>/dev/null && [ -r . ] || fail '' 'it is no folder that may be read'
    for name in * .[!.]*; do
        if [ -d "$name" ]; then say entry '' "$name/"; elif [ -f "$name" ]; then say entry '' "$name"; fi
    done
}

size_of() {
    echo "$(($(wc -c <"$1") + 0))"
}

# PATH LIMIT
is_larger() {
    [ "$(($(wc -c <"$1") + 0))" -gt "$2" ]
}

# An agent may remove a file at any moment, so whether it exists is asked after each test that fails.
say_file() {
    if [ ! -f "$1" ] && [ -e "$1" ]; then
        say unreadable "$1" 'not a regular file'
    elif [ ! -r "$1" ] && [ -e "$1" ]; then
        say unreadable "$1" 'permission denied'
    elif [ ! -e "$1" ]; then
        say_absent "$1"
    elif is_larger "$1" "$2"; then
        say unreadable "$1" "larger than $(($2 / 1048576)) MiB"
    else
        # shellcheck disable=SC2094 # The name is only a label here.
        say_bytes file "$1" <"$1"
    fi
}

# A file's certificates. Of a private key only its mode is told and, where there is an openssl, its public half.
say_public() {
    if [ ! -f "$1" ] || [ ! -r "$1" ] || is_larger "$1" "$2"; then
        say_file "$1" "$2"
    elif grep -q 'PRIVATE KEY-----' "$1"; then
        say mode "$1" "$(ls -lnL "$1")"
        say public "$1" "$(openssl pkey -in "$1" -passin pass: -pubout 2>/dev/null)"
        sed '/BEGIN.*PRIVATE KEY-----/,/END.*PRIVATE KEY-----/d' "$1" | say_bytes file "$1"
    elif grep -q 'CERTIFICATE-----' "$1"; then
        say_file "$1" "$2"
    else
        say file "$1" ''
    fi
}

# TELLER LIMIT PATH...: each file, and the files directly in each folder.
read_all() {
    teller=$1
    limit=$2
    shift 2
    for place in "$@"; do
        if [ ! -d "$place" ]; then
            "$teller" "$place" "$limit"
        elif [ ! -r "$place" ] || [ ! -x "$place" ]; then
            say unreadable "$place" 'permission denied'
        else
            for file in "${place%/}"/* "${place%/}"/.[!.]* "${place%/}"/..?*; do
                [ ! -h "$file" ] || say link "$file" "$(readlink -f "$file" 2>/dev/null || readlink "$file")"
                [ ! -f "$file" ] || "$teller" "$file" "$limit"
            done
        fi
    done
}

version_of() {
    [ ! -e "$1" ] || cksum <"$1"
}

owner_of() {
    # shellcheck disable=SC2012 # There is no portable stat.
    ls -ldn "$1" | awk 'NR == 1 { print $3 ":" $4 }'
}

# The mode, with the mark for an access list or a security label, and the owner and group.
access_of() {
    # shellcheck disable=SC2012 # There is no portable stat.
    ls -ldn "$1" | awk 'NR == 1 { print $1, $3, $4 }'
}

# Sets target to where the path's symbolic links lead, and folder to the folder of that.
follow() {
    target=$1
    links=0
    while [ -h "$target" ]; do
        links=$((links + 1))
        [ "$links" -le 40 ] || fail "$1" 'too many levels of symbolic links'
        next=$(readlink "$target")
        case $next in
        /*) target=$next ;;
        *) target=$(dirname "$target")/$next ;;
        esac
    done
    folder=$(dirname "$target")
}

# LIMIT PATH: one file, and what would stand in the way of replacing it.
read_one() {
    follow "$2"
    [ ! -f "$target" ] || [ ! -r "$target" ] || is_larger "$target" "$1" || say version "$2" "$(version_of "$target")"
    say_file "$2" "$1"
    say_obstacle "$2"
}

# PATH, which has been followed.
# shellcheck disable=SC3067 # Every shell in use has -O.
say_obstacle() {
    if [ ! -d "$folder" ]; then
        say obstacle "$1" "the folder $folder does not exist"
    elif [ ! -w "$folder" ]; then
        say obstacle "$1" "the folder $folder is not writable for $(id -un)"
    elif [ -e "$target" ] && [ ! -O "$target" ] && [ "$(id -u)" != 0 ]; then
        say obstacle "$1" "it belongs to another user, and $(id -un) could not keep that owner"
    elif [ -f "$target" ] && is_frozen; then
        say obstacle "$1" 'it is immutable, or mounted read-only'
    fi
}

# Whether something other than its mode keeps the target's owner, or root, from writing it.
is_frozen() {
    [ ! -w "$target" ] && { [ "$(id -u)" = 0 ] || [ -n "$(find "$target" -prune -perm -200)" ]; }
}

# PATH FOLDER: enters a folder that is this user's alone, where nobody can read a draft or put a link in its place. A
# default access list above it overrules the umask.
# shellcheck disable=SC3067
enter_private() {
    { cd "$2" && [ -O . ] && [ ! -h "$2" ] && chmod go-rwx .; } 2>/dev/null || fail "$1" "$2 is missing, or was replaced"
}

# DRAFT: makes an empty file with the target's owner, mode, access list and extended attributes. Only GNU's cp can.
clone_target() {
    cp --attributes-only --preserve=mode,ownership,xattr "$target" "$1" 2>/dev/null &&
        [ "$(access_of "$target")" = "$(access_of "$1")" ]
}

# PATH DRAFT SIZE, with the content on standard input.
fill_draft() {
    protect=false
    [ -e "$2" ] || { : >"$2" && chmod 600 "$2"; }
    [ -w "$2" ] || { chmod u+w "$2" && protect=true; }
    why=$(cat 2>&1 >"$2") || fail "$1" "$why"
    [ "$(size_of "$2")" -eq "$3" ] || fail "$1" 'the content arrived incomplete'
    ! $protect || chmod u-w "$2"
    sync "$2" 2>/dev/null || sync
}

# PATH DRAFT SIZE, with the content on standard input. The draft is like the target, as far as this node's cp can make it.
make_draft() {
    rm -f "$2"
    if [ -e "$target" ] && ! clone_target "$2"; then
        rm -f "$2"
        why=$(cp -p "$target" "$2" 2>&1) || fail "$1" "$why"
        [ "$(owner_of "$target")" = "$(owner_of "$2")" ] || fail "$1" 'its owner or group could not be kept'
    fi
    fill_draft "$1" "$2" "$3"
}

# SOURCE: writes it over the open file, which is never empty meanwhile, and then cuts off what is left of a longer one.
pour() {
    cat "$1" 1<>"$opened" &&
        { [ "$(size_of "$opened")" -eq "$(size_of "$1")" ] || dd if=/dev/null of="$opened" bs=1 seek="$(size_of "$1")"; }
}

# PATH VERSION: writes the draft into the target itself, which so keeps all that it has. Where /proc allows it, what is
# compared and written is the file that was opened, even if its name is given to another meanwhile.
overwrite() {
    trap '' HUP INT PIPE TERM
    [ -f "$target" ] || return 1
    exec 6<"$target"
    opened=/proc/$$/fd/6
    [ -e "$opened" ] || opened=$target
    cat "$opened" >before && [ "$(version_of before)" = "$2" ] || return 1
    restore=
    [ ! -u "$opened" ] || restore=u+s,
    [ ! -g "$opened" ] || restore=${restore}g+s,
    [ -w "$opened" ] || { chmod u+w "$opened" && restore=${restore}u-w,; }
    why=$(pour draft 2>&1)
    poured=$?
    [ "$poured" -eq 0 ] || pour before 2>/dev/null
    [ -z "$restore" ] || chmod "${restore%,}" "$opened"
    [ "$poured" -eq 0 ] || fail "$1" "$why"
    sync "$opened" 2>/dev/null || sync
}

# PATH VERSION SIZE, with the content on standard input. A rename is used where the new file can be the old one's equal.
# A file that has other names, is a mount point or cannot be cloned is overwritten where it is.
write_one() {
    follow "$1"
    work=$folder/.$(basename "$target").keyturn-work
    umask 077
    rm -rf "$work"
    why=$(mkdir "$work" 2>&1) || fail "$1" "$why"
    trap 'cd / && rm -rf "$work"' EXIT
    trap 'exit 1' HUP INT PIPE TERM
    enter_private "$1" "$work"
    rename=true
    if [ -e "$target" ]; then
        [ -z "$(find "$target" -prune \( -links +1 -o -perm -4000 -o -perm -2000 \))" ] && clone_target draft || rename=false
    fi
    $rename || rm -f draft
    fill_draft "$1" draft "$3"
    [ "$(version_of "$target")" = "$2" ] || return 0
    if $rename && why=$(mv -f draft "$target" 2>&1); then
        sync "$folder" 2>/dev/null || sync
    else
        [ -e "$target" ] || fail "$1" "$why"
        overwrite "$1" "$2" || return 0
    fi
    say written "$1" ''
}

# COMMAND INPUT. The command runs in the foreground, since one in the background would ignore SIGINT and so would any
# daemon that it starts. Its output goes to a file, which such a daemon may keep open. When Keyturn's end of standard
# input closes, the guard ends the command's process group.
run_one() {
    output=$(mktemp) || fail '' 'no temporary file can be made'
    # shellcheck disable=SC2094 # The file is read only after the command has ended.
    exec 3>"$output" 4<"$output" 5<&0
    rm -f "$output"
    # shellcheck disable=SC2016,SC2046 # The inner shell expands these, and setsid may be absent.
    printf %s "$2" | $(command -v setsid) sh -c '
        (
            read -r _ <&5
            trap "" TERM
            kill -s TERM -- -$$ || pkill -P $$
            sleep 5
            kill -s KILL -- -$$
        ) </dev/null >/dev/null 2>&1 &
        guard=$!
        sh -c "$1" 5<&-
        status=$?
        kill $guard
        exit $status' sh "$1" >&3 2>&1 3>&- 4<&-
    say status '' $?
    tail -c 65536 <&4 | say_bytes output ''
}

# NAME SUFFIX PROC: the processes whose program's name starts so, where there is a /proc to tell.
list_programs() {
    for process in "$3"/[0-9]*; do
        { read -r program <"$process/comm"; } 2>/dev/null || continue
        case $program in "$1"*) ;; *) continue ;; esac
        say program "$process" "$program"
        say folder "$process" "$(readlink "$process/cwd")"
        # shellcheck disable=SC2010,SC2012 # One ls is far quicker than a readlink for each of many sockets.
        say open "$process" "$(ls -l "$process/fd" | grep -F -- "$2" | sed 's/.* -> //')"
        # shellcheck disable=SC2002 # The process may be gone by now.
        cat "$process/cmdline" | say_bytes arguments "$process"
    done 2>/dev/null
}

# PID VARIABLE: the process's group, and the value of that one variable.
say_process() {
    {
        say group "$1" "$(awk '$1 == "Gid:" { print $2 }' "/proc/$1/status")"
        say variable "$1" "$(tr '\n\0' ' \n' <"/proc/$1/environ" | sed -n "s/^$2=//p")"
    } 2>/dev/null
}

# SIGNAL PID. Signal 0 only asks whether one could be sent.
send_signal() {
    why=$(kill -s "$1" "$2" 2>&1) || fail "$2" "$why"
}

# UNIT: what systemd says of it.
say_unit() {
    command -v systemctl >/dev/null || fail "$1" 'it has no systemctl'
    state=$(systemctl show -p LoadState -p ActiveState -p NeedDaemonReload "$1" 2>&1) || fail "$1" "$state"
    say unit "$1" "$state"
}

say_user() {
    say user '' "$(id -un)"
}

printf '\0keyturn-answers\0'
