package dev.keyturn.lab;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Assumptions;

/** The last release that wrote format 1. It is built from the repository's history, once, into the user's cache. */
public final class EarlierRelease {
    private static final String COMMIT = "eb06d7c161e8d0ed4653c0bef82dfc43eef178dc";

    private EarlierRelease() {}

    public static synchronized String classPath() {
        Path built = Programs.CACHE.resolve("keyturn-" + COMMIT);
        if (Files.notExists(built)) {
            if (Io.get(() -> new ProcessBuilder("git", "cat-file", "-e", COMMIT)
                            .start()
                            .waitFor())
                    != 0) {
                // A source archive or a shallow clone has no history to build it from.
                Assumptions.abort("the repository's history lacks commit " + COMMIT);
            }
            Path work = Io.get(() -> Files.createTempDirectory(Files.createDirectories(Programs.CACHE), "build"));
            new Shell(Path.of(".")).run("""
                    git archive %s pom.xml src/main | tar -x -C '%2$s'
                    cd '%2$s'
                    mvn -B -q org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies \\
                        -DincludeScope=runtime -DoutputDirectory=lib
                    cp -R src/main/resources classes
                    find src/main/java -name '*.java' >sources
                    javac -encoding UTF-8 -proc:none -nowarn -cp 'lib/*' -d classes @sources
                    """.formatted(COMMIT, work));
            Io.get(() -> Files.move(work, built));
        }
        return built.resolve("classes") + File.pathSeparator + built.resolve("lib") + "/*";
    }
}
