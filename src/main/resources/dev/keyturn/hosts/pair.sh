# shellcheck shell=sh disable=SC2154 # It follows host.sh, whose follow sets target and folder.
# Replaces a certificate together with its key. Each call starts with the two paths. What is on its way in, and what was
# there a moment ago, waits in a private folder beside the key.

find_pair() {
    follow "$1"
    certificate=$target
    follow "$2"
    key=$target
    stage=$folder/.$(basename "$key").keyturn-next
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
    why=$(cp "$key" next.key 2>&1) || fail "$2" "$why"
}

# TAG: the key that was kept under this tag comes back.
kept_key() {
    new_stage "$1" "$2"
    why=$(cp "$key.$3" next.key 2>&1) || fail "$2" "$why"
}

# TAG: tells the certificate that was kept under this tag.
read_kept() {
    find_pair "$1" "$2"
    [ ! -f "$key.$3" ] || say_file "$certificate.$3" 1048576
}

# CERTIFICATE KEY: tells which of another pair's files are this pair's too.
compare_pair() {
    # shellcheck disable=SC3013 # Every sh in use has -ef.
    {
        [ ! "$1" -ef "$3" ] || say same-certificate '' ''
        [ ! "$2" -ef "$4" ] || say same-key '' ''
    }
}

sign_input() {
    old_stage "$1" "$2"
    openssl dgst -sha256 -sign next.key 2>/dev/null | say_bytes signature ''
}

# FROM TO: a copy with the owner and mode, which appears whole.
copy_whole() {
    rm -f copy
    why=$({ cp -p "$1" copy && mv -f copy "$2"; } 2>&1) || fail "$1" "$why"
}

# KEY CERTIFICATE. No signal comes between the two renames.
swap() {
    trap '' HUP INT PIPE TERM
    why=$({ mv -f "$1" "$key" && mv -f "$2" "$certificate"; } 2>&1) || fail "$certificate" "$why"
    sync "$(dirname "$key")" "$(dirname "$certificate")" 2>/dev/null || sync
}

# TAG SIZE, with the chain on standard input. The first pair that is replaced under a tag is kept beside the new one.
install_pair() {
    old_stage "$1" "$2"
    target=$certificate
    make_draft "$1" certificate.draft "$4"
    target=$key
    make_draft "$2" key.draft "$(($(wc -c <next.key) + 0))" <next.key
    wanted=$(openssl x509 -in certificate.draft -noout -pubkey 2>/dev/null)
    found=$(openssl pkey -in next.key -passin pass: -pubout 2>/dev/null)
    [ -z "$wanted" ] || [ -z "$found" ] || [ "$wanted" = "$found" ] || fail "$2" 'the key is not that of the certificate'
    copy_whole "$key" undo.key
    copy_whole "$certificate" undo.certificate
    [ -e "$key.$3" ] || copy_whole "$key" "$key.$3"
    [ -e "$certificate.$3" ] || copy_whole "$certificate" "$certificate.$3"
    sync undo.key undo.certificate "$key.$3" "$certificate.$3" 2>/dev/null || sync
    swap key.draft certificate.draft
}

# Undoes an installation that has not been settled, however far it came.
put_back() {
    find_pair "$1" "$2"
    if [ -f "$stage/undo.certificate" ]; then
        enter_private "$2" "$stage"
        copy_whole undo.key key.draft
        copy_whole undo.certificate certificate.draft
        swap key.draft certificate.draft
    fi
    settle "$1" "$2"
}

settle() {
    find_pair "$1" "$2"
    cd / && rm -rf "$stage"
}
