# shellcheck shell=bash disable=SC2154
# The steps of installer/build that make the Java runtime, with Keyturn in it.

java_release=$(jlink --version | sed 's/[^0-9].*//')
java_options=(-XX:TieredStopAtLevel=1 -XX:CompileThresholdScaling=0.3 -XX:-UsePerfData -Xlog:disable)
((java_release < 22)) || java_options+=('--enable-native-access=javafx.graphics,dev.keyturn')

# jlink takes neither signed jars nor automatic modules, so Keyturn and its libraries become one module. Only
# classes that are linked in can be in an archive that still works once the folder has been moved.
merge_jars() {
    local jar release into platform
    mkdir -p "$work/classes" "$work/modules" "$work/natives"
    for jar in "$PWD"/target/app/lib/*.jar; do
        case ${jar##*/} in
            javafx-*-*-*) into=$work/modules/$(basename "$jar" | cut -d- -f1,2 | tr - .) ;;
            javafx-*) continue ;;
            *) into=$work/classes ;;
        esac
        mkdir -p "$into"
        (cd "$into" && jar -xf "$jar")
    done
    for ((release = 9; release <= java_release; release++)); do
        [[ ! -d $work/classes/META-INF/versions/$release ]] || cp -R "$work/classes/META-INF/versions/$release/." "$work/classes"
    done
    # Left in the module, SQLite's library would be unpacked at each start into a folder that may forbid programs.
    mv "$work/classes/org/sqlite/native/$(java -cp "$work/classes" org.sqlite.util.OSInfo)"/* "$work/natives"
    rm -r "$work/classes/org/sqlite/native"
    # The same goes for Conscrypt's. It has none for some platforms, where Keyturn does without.
    platform=${system/macos/osx}-$(uname -m | sed -E 's/aarch64|arm64/aarch_64/')
    find "$work/classes/META-INF/native" -name "*conscrypt*-$platform.*" -exec mv {} "$work/natives" \;
    find "$work/classes/org/conscrypt" -name '*.html' -delete
    find "$work/classes/META-INF" -mindepth 1 -maxdepth 1 ! -name resources -exec rm -rf {} +
    rm -rf "$work/classes/module-info.class" "$work/classes/OSGI-INF" "$work/modules/javafx.graphics/javafx-swt.jar"
    javac -nowarn -p "$work/modules" -d "$work/classes" --module-version "$version" installer/module-info.java
    mv "$work/classes" "$work/modules/dev.keyturn"
}

link_runtime() {
    local plugins=()
    merge_jars
    if [[ $system == linux ]]; then
        # Left in their module, JavaFX would unpack these into the user's home at its first start.
        mv "$work"/modules/javafx.graphics/*.so "$work/natives"
        # AWT is never started, and its libraries would tie the package to one distribution's. The CAs are the build machine's.
        plugins=(--exclude-files '/java.desktop/lib/**.so,/java.base/lib/security/cacerts')
    fi
    jlink -p "$work/modules" --add-modules dev.keyturn --strip-debug --no-header-files --no-man-pages \
        ${plugins[@]+"${plugins[@]}"} --output "$work/runtime"
    cp -R "$work/natives/." "$work/runtime/$libraries"
}

# Runs the demo once in the terminal and once in a window, and archives the classes that those runs loaded.
archive_classes() {
    local java=("$work/runtime/bin/java" "${java_options[@]}" -Xshare:off) main=(-m dev.keyturn/dev.keyturn.Main)
    export KEYTURN_HOME=$work/home
    "${java[@]}" -XX:DumpLoadedClassList="$work/demo.classes" "${main[@]}" demo --no-window >"$work/demo.log" 2>&1 ||
        die "the demo failed on the new runtime; see $work/demo.log"
    printf 'localhost:0\n' >"$work/targets"
    "${java[@]}" -XX:DumpLoadedClassList="$work/inspect.classes" "${main[@]}" cert inspect --json "$work/targets" >/dev/null 2>&1 || (($? == 2))
    if command -v xvfb-run >/dev/null; then
        xvfb-run -a -s '-screen 0 1400x900x24' \
            "${java[@]}" -XX:DumpLoadedClassList="$work/window.classes" -m dev.keyturn/dev.keyturn.Rehearsal >"$work/window.log" 2>&1 ||
            die "the window failed on the new runtime; see $work/window.log"
    else
        echo 'installer/build: without xvfb-run the window is left out of the archive, and opens more slowly' >&2
    fi
    # Newer JDKs number the lines of each list, which would clash.
    cat "$work/runtime/lib/classlist" "$work"/*.classes | sed 's/ id: [0-9]*$//' | awk '!seen[$0]++' >"$work/classlist"
    "$work/runtime/bin/java" -Xshare:dump -XX:SharedClassListFile="$work/classlist" "${main[@]}" >"$work/archive.log"
    unset KEYTURN_HOME
}
