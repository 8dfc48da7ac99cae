package dev.keyturn.consul.config;

import dev.keyturn.base.Flags;
import dev.keyturn.base.file.InputFiles;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Holds what the command line of an agent, or of consul-esm, says about where its configuration comes from. */
public record AgentFlags(List<String> arguments) {
    /** This names the source that is made of the {@code -hcl} flags. It is no path. */
    private static final String FRAGMENTS = "the agent's -hcl flag";

    /** Returns the files and folders that it names, in their order. */
    public List<String> places() {
        return values("config-dir|config-file");
    }

    /**
     * Returns the text of each source that the agent loads, by path, in the order in which it loads them.
     *
     * @param places files and folders
     * @param files everything that is in those places, sorted by path
     * @param links where the symbolic links in the folders lead; the name of a link's target counts, and not its own
     */
    public Map<String, String> sources(List<String> places, Map<String, byte[]> files, Map<String, String> links) {
        boolean anyName = !values("config-format").isEmpty();
        Map<String, String> sources = new LinkedHashMap<>();
        for (String place : places) {
            files.forEach((path, content) -> {
                boolean named = path.equals(place);
                boolean inside = path.startsWith(place + "/") && path.indexOf('/', place.length() + 1) < 0;
                String name = named ? path : links.getOrDefault(path, path);
                // Without the command line, a file that the administrator named is taken at their word.
                boolean fits =
                        anyName || name.endsWith(".hcl") || name.endsWith(".json") || (named && places().isEmpty());
                if ((named || inside) && fits) {
                    // A file that is named twice is loaded twice, so the later time counts.
                    sources.remove(path);
                    sources.put(path, InputFiles.text(content));
                }
            });
        }
        List<String> fragments = fragments();
        for (int i = 0; i < fragments.size(); i++) {
            sources.put(FRAGMENTS + (i == 0 ? "" : " number " + (i + 1)), fragments.get(i));
        }
        return sources;
    }

    /** Returns the values of {@code -hcl}, which the agent loads after all files, and after the other flags. */
    List<String> fragments() {
        return values("hcl");
    }

    private List<String> values(String names) {
        return Flags.values(arguments, "--?(?:" + names + ")").stream()
                .filter(value -> !value.isEmpty())
                .toList();
    }
}
