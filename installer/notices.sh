# shellcheck shell=bash disable=SC2154
# The step of installer/build that gathers the third-party notices.

# Fails on a library that third-party.txt does not name.
write_notices() {
    local jar name file text sum printed=' '
    cat installer/third-party.txt
    for jar in "$PWD"/target/app/lib/*.jar; do
        name=$(basename "$jar" .jar)
        [[ $name == keyturn ]] || grep -qE "^  Files:.* ${name%%-[0-9]*}( |$)" installer/third-party.txt ||
            die "installer/third-party.txt has no entry for $name"
        for file in $(jar -tf "$jar" | tr -d '\r' | grep -E '^META-INF/(maven/.*/)?[^/]*(LICENSE|NOTICE)[^/]*$'); do
            text=$(cd "$work" && jar -xf "$jar" "$file" && cat "$file")
            sum=$(cksum <<<"$text" | tr ' ' -)
            if [[ $printed != *" $sum "* ]]; then
                printf '\n\n===== %s: %s =====\n\n%s\n' "$name" "${file#*/}" "$text"
                printed+="$sum "
            fi
        done
    done
    printf '\n\n===== The versions in this build =====\n\n'
    "$work/runtime/bin/java" -version 2>&1
    ls target/app/lib
}
