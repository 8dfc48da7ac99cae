package dev.keyturn.host;

import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.file.AtomicFiles;
import dev.keyturn.base.file.InputFiles;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.logging.Logger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The hosts that the user's ssh configuration speaks of. It serves only to make suggestions, since ssh reads the files itself.
 *
 * @param hosts the names and patterns after each {@code Host}, but for {@code *} and those that are negated
 */
public record SshConfig(List<String> hosts) {
    private static final Pattern SETTING =
            Pattern.compile("(?im)^[ \\t]*(host|include)(?:[ \\t]*=[ \\t]*|[ \\t]+)([^#\\r\\n]*)");
    private static final int DEEPEST = 3;

    /** A file that cannot be read suggests nothing. */
    public static SshConfig read(Map<String, String> environment) {
        Path home = Path.of(Hosts.searchRoot(environment) + InputFiles.path("~"));
        return new SshConfig(
                hostsIn(home.resolve(".ssh/config"), home, 0).distinct().toList());
    }

    /** Returns those that name a single machine. */
    public List<String> aliases() {
        return hosts.stream().filter(host -> host.matches("[^*?]+")).toList();
    }

    private static Stream<String> hostsIn(Path file, Path home, int depth) {
        List<String> hosts = new ArrayList<>();
        try {
            Matcher setting = SETTING.matcher(InputFiles.text(InputFiles.readCredential(file)));
            while (setting.find()) {
                for (String word : setting.group(2).replace("\"", "").strip().split("\\s+", -1)) {
                    if (setting.group(1).equalsIgnoreCase("host")) {
                        hosts.add(word);
                    } else if (depth < DEEPEST) {
                        Path pattern = word.startsWith("~/")
                                ? home.resolve(word.substring(2))
                                : home.resolve(".ssh").resolve(word);
                        matching(pattern)
                                .forEach(included -> hosts.addAll(
                                        hostsIn(included, home, depth + 1).toList()));
                    }
                }
            }
        } catch (KeyturnException | InvalidPathException e) {
            Logger.getLogger(SshConfig.class.getName()).fine(file + " suggests no host");
        }
        return hosts.stream().filter(host -> host.matches("[^!\\s-].*") && !host.equals("*"));
    }

    private static List<Path> matching(Path pattern) {
        List<Path> files = new ArrayList<>();
        try (DirectoryStream<Path> all =
                Files.newDirectoryStream(AtomicFiles.folderOf(pattern), String.valueOf(pattern.getFileName()))) {
            all.forEach(files::add);
            return files.stream().sorted().toList();
        } catch (IOException | IllegalArgumentException e) {
            return List.of();
        }
    }
}
