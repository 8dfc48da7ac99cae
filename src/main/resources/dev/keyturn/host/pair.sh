# shellcheck shell=sh disable=SC2154 # It follows host.sh, whose follow sets target and folder.
# Replaces a certificate together with its key. Each call starts with the two paths. What is on its way in, and what was
# there a moment ago, waits in a private folder beside the key. Both paths may lead to one file, and an empty path for the
# key leaves the key alone.

find_pair() {
    follow "$1"
    certificate=$target
    key=
    if [ -n "$2" ]; then
        follow "$2"
        key=$target
    fi
    # shellcheck disable=SC3013 # Every sh in use has -ef.
    if [ "$certificate" -ef "$key" ]; then combined=true; else combined=false; fi
    stage=$folder/.$(basename "$target").keyturn-next
    umask 077
}

new_stage() {
    find_pair "$1" "$2"
    rm -rf "$stage"
    why=$(mkdir "$stage" 2>&1) || fail "$2" "$why"
    enter_private "$2" "$stage"
}

old_stage() {
    find_pair "$1" "$2"
    enter_private "$2" "$stage"
}

# OPTION...: has openssl make the next key, and tells its public half. Without a working openssl it tells nothing.
make_key() {
    new_stage "$1" "$2"
    shift 2
    if openssl genpkey "$@" -out next.key >/dev/null 2>&1; then
        say public '' "$(openssl pkey -in next.key -pubout 2>/dev/null)"
    fi
}

# SIZE: takes the next key from standard input.
take_key() {
    new_stage "$1" "$2"
    cat >next.key
    [ "$(($(wc -c <next.key) + 0))" -eq "$3" ] || fail "$2" 'the key arrived incomplete'
}

# The key that is in use stays.
same_key() {
    new_stage "$1" "$2"
    [ -z "$key" ] || why=$(cp "$key" next.key 2>&1) || fail "$2" "$why"
}

# TAG: the key that was kept under this tag comes back.
kept_key() {
    new_stage "$1" "$2"
    [ -z "$key" ] || why=$(cp "$key.$3" next.key 2>&1) || fail "$2" "$why"
}

# TAG: tells the certificate that was kept under this tag.
read_kept() {
    find_pair "$1" "$2"
    [ ! -f "${key:-$certificate}.$3" ] || say_public "$certificate.$3" 1048576
}

say_inodes() {
    # shellcheck disable=SC2012 # There is no portable stat.
    {
        say certificate '' "$(ls -diL "$1" | awk '{ print $1 }')"
        say key '' "$(ls -diL "$2" | awk '{ print $1 }')"
    }
}

sign_input() {
    old_stage "$1" "$2"
    sign_with "$1" "$2" next.key
}

# KEY
sign_with() {
    openssl dgst -sha256 -passin pass: -sign "$3" 2>/dev/null | say_bytes signature ''
}

# FROM TO: a copy with the owner and mode, which appears whole.
copy_whole() {
    rm -f copy
    cp --preserve=mode,ownership,timestamps,xattr "$1" copy 2>/dev/null || rm -f copy
    why=$({ { [ -e copy ] || cp -p "$1" copy; } && mv -f copy "$2"; } 2>&1) || fail "$1" "$why"
}

# Puts the drafts in place. No signal comes between the two renames.
swap() {
    trap '' HUP INT PIPE TERM
    [ -z "$key" ] || why=$(mv -f key.draft "$key" 2>&1) || fail "$certificate" "$why"
    $combined || why=$(mv -f certificate.draft "$certificate" 2>&1) || fail "$certificate" "$why"
    sync "$folder" "$(dirname "$certificate")" 2>/dev/null || sync
}

# FILE
readable_by_all() {
    # shellcheck disable=SC2012 # There is no portable stat.
    case $(ls -ldn "$1") in -??????r*) true ;; *) false ;; esac
}

# PID: the user that the process runs as, where there is a /proc to tell.
user_of() {
    awk '$1 == "Uid:" { print $3 }' "/proc/$1/status" 2>/dev/null
}

# FILE USER: whether the key has to change hands before it is closed to others. Root reads it whoever owns it.
needs_new_owner() {
    [ "${2:-0}" != 0 ] && [ "$2" != "$(owner_of "$1" | cut -d: -f1)" ]
}

# FILE USER: a key that every user could read becomes that user's alone or, given none, its owner's.
close_key() {
    readable_by_all "$1" || return 0
    ! needs_new_owner "$1" "$2" || why=$(chown -h "$2" "$1" 2>&1) || fail "$key" "$why"
    why=$(chmod u+r,go-rwx "$1" 2>&1) || fail "$key" "$why"
}

# PID: tells whether every user can read the key, and what would keep the pair from being replaced as it should be.
check_access() {
    find_pair "$1" "$2"
    say_obstacle ''
    linked=$(find "$certificate" ${key:+"$key"} -prune -links +1 2>/dev/null | head -n 1)
    [ -z "$linked" ] || say obstacle '' "$linked has another hard link, which would keep the old content"
    [ -n "$key" ] && readable_by_all "$key" || return 0
    say exposed '' ''
    if [ "$(id -u)" != 0 ] && needs_new_owner "$key" "$(user_of "$3")"; then
        say obstacle '' "every user can read the key, and $(id -un) cannot give its successor to the server's user, $(user_of "$3")"
    fi
}

# Prints the file that has both, with the next chain and the next key in place of its own. The rest of it stays.
combine() {
    awk 'function put(file, kind, line, inside) {
        while ((getline line < file) > 0) {
            if (line ~ "BEGIN.*" kind) inside = 1
            if (inside) print line
            if (line ~ "END.*" kind) inside = 0
        }
    }
    /BEGIN.*CERTIFICATE-----/ { if (!chains++) put("next.certificate", "CERTIFICATE-----"); old = 1 }
    /BEGIN.*PRIVATE KEY-----/ { if (!keys++) put("next.key", "PRIVATE KEY-----"); old = 1 }
    !old { print }
    /END.*(CERTIFICATE|PRIVATE KEY)-----/ { old = 0 }' "$key"
}

# TARGET DRAFT CONTENT
draft_like() {
    target=$1
    make_draft "$1" "$2" "$(size_of "$3")" <"$3"
    [ "$(access_of "$1")" = "$(access_of "$2")" ] || fail "$1" 'the access lists of the two files could not be kept'
}

# TAG USER: drafts the key's file, and keeps the one that is there.
prepare_key() {
    wanted=$(openssl x509 -in next.certificate -noout -pubkey 2>/dev/null)
    found=$(openssl pkey -in next.key -passin pass: -pubout 2>/dev/null)
    [ -z "$wanted" ] || [ -z "$found" ] || [ "$wanted" = "$found" ] || fail "$key" 'the key is not that of the certificate'
    content=next.key
    if $combined; then
        content=next.both
        combine >next.both || fail "$key" 'the two could not be put into one file'
    fi
    draft_like "$key" key.draft "$content"
    close_key key.draft "$2"
    copy_whole "$key" undo.key
    # Where the server's user is not known, the owner may be another, and the way back must not depend on that.
    [ -z "$2" ] || close_key undo.key "$2"
    if [ ! -e "$key.$1" ]; then
        copy_whole "$key" kept.key
        close_key kept.key "$2"
        why=$(mv -f kept.key "$key.$1" 2>&1) || fail "$key" "$why"
    fi
}

# TAG SIZE PID, with the chain on standard input. The first pair that is replaced under a tag is kept beside the new one.
install_pair() {
    old_stage "$1" "$2"
    cat >next.certificate
    [ "$(size_of next.certificate)" -eq "$4" ] || fail "$1" 'the content arrived incomplete'
    $combined || draft_like "$certificate" certificate.draft next.certificate
    [ -z "$key" ] || prepare_key "$3" "$(user_of "$5")"
    if ! $combined; then
        copy_whole "$certificate" undo.certificate
        [ -e "$certificate.$3" ] || copy_whole "$certificate" "$certificate.$3"
    fi
    sync undo.* ${key:+"$key.$3"} "$certificate.$3" 2>/dev/null || sync
    swap
}

# TAG: the pair that was kept under this tag goes.
delete_kept() {
    find_pair "$1" "$2"
    why=$(rm -f ${key:+"$key.$3"} "$certificate.$3" 2>&1) || fail "$2" "$why"
}

# Undoes an installation that has not been settled, however far it came.
put_back() {
    find_pair "$1" "$2"
    if [ -f "$stage/undo.certificate" ] || { $combined && [ -f "$stage/undo.key" ]; }; then
        enter_private "$2" "$stage"
        [ -z "$key" ] || copy_whole undo.key key.draft
        $combined || copy_whole undo.certificate certificate.draft
        swap
    fi
    settle "$1" "$2"
}

settle() {
    find_pair "$1" "$2"
    cd / && rm -rf "$stage"
}
