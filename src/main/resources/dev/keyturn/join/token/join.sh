#!/bin/sh
# Joins this node with Keyturn's join token @ID@. Usage: sh join.sh FOLDER < token
set -eu
umask 077
fail() { echo "join: $*" >&2; exit 1; }
[ $# -eq 1 ] || fail "usage: sh join.sh FOLDER < token"
token=$(tr -d ' \t\r\n')
[ -n "$token" ] || fail "standard input has no token"
key=.keyturn/pending-@ID@.key
case $token in *kt1_@START@*) ;; *) fail "the token is mistyped, or is not the one that this script was made for" ;; esac
for file in "$1"/*.crt "$1"/*.pem "$1"/*.key "$1"/00-keyturn.json; do
    case $file in *.key | *-key.pem) ;; *) [ ! -f "$1/$key.writing" ] || continue ;; esac
    [ ! -e "$file" ] || fail "$1 already has certificates; nothing was touched"
done
new=
[ -d "$1" ] || new=yes
mkdir -p -- "$1/.keyturn"
CDPATH='' cd -- "$1"
made=
[ -s "$key" ] || { openssl ecparam -name prime256v1 -genkey -noout -out "$key"; made=$key; }
csr=$(printf '[req]\ndistinguished_name=req\n[wanted]\nextendedKeyUsage=serverAuth,clientAuth\nsubjectAltName=%s\n' \
    '@NAMES@' | openssl req -new -config /dev/stdin -reqexts wanted -key "$key" -utf8 -subj '@SUBJECT@')
field() { printf '%s %s\n' "$1" "$(printf %s "$2" | openssl base64 -A)"; }
decode() { printf %s "$1" | openssl base64 -d -A; }
# With --insecure curl asks no CA, and still sends nothing to a key other than the pinned one.
reply=$({ field token "$token"; field csr "$csr"; field folder "$PWD"; } |
    curl -q -sSg --noproxy '*' --max-time "${KEYTURN_TIMEOUT:-60}" --insecure --pinnedpubkey 'sha256//@PIN@' \
        --data-binary @- --write-out '%{http_code}' 'https://@ADDRESS@/v1/join/redeem') || reply="curl $?"
case $reply in *4[0-9][0-9] | 'curl 6' | 'curl 7' | 'curl 90')
    rm -f "$made"
    rmdir .keyturn ${new:+"$PWD"} 2>/dev/null || : ;;
esac
case $reply in
    'curl 90') fail "that is not the listener that made this token: its key does not match the pin" ;;
    curl\ *) fail "the listener did not answer; run this again with the same token and folder" ;;
    *200) ;;
    *) fail "$(printf %s "$reply" | sed '1d;$d')" ;;
esac
: >"$key.writing"
while read -r name value; do
    case $name in
        file:*..*) fail "the listener names a file outside the folder" ;;
        file:*) decode "$value" >"./${name#file:}" ;;
        key-file) final=$(decode "$value") ;;
        start) start=$(decode "$value") ;;
    esac
done <<REPLY
$reply
REPLY
if [ -n "$final" ]; then mv "$key" "./${final##*/}"; else rm "$key"; fi
rm "$key.writing"
printf 'Wrote %s. Start the node with:\n%s\n' "$PWD" "$start"
