package dev.keyturn.host;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.Secret;
import dev.keyturn.pki.file.Certificates;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a search of one machine has told: the places in which something looks like a token, with a salted hash of each such
 * value. No secret goes to the machine, and none comes back.
 *
 * @param processes all that run there, but for Keyturn's own
 * @param missing the places that were asked for and do not exist
 */
public record TokenTraces(
        List<TracedFile> files, List<TracedProcess> processes, Set<String> missing, List<NotChecked> unreadable) {
    private static final int TICKS_PER_SECOND = 100;
    private static final String SCRIPT = Host.script("search.sh");

    /** Makes the hashes of one search useless to any other. */
    public record Salt(String text) {
        public static Salt random() {
            return new Salt(UUID.randomUUID().toString());
        }

        /** Returns the hashes under which a machine would tell of this secret, as it is and in base64. */
        public List<String> hashesOf(Secret secret) {
            return Stream.of(secret.reveal(), Base64.getEncoder().encodeToString(secret.utf8()))
                    .map(spelling -> Certificates.sha256((text + spelling).getBytes(UTF_8)))
                    .toList();
        }
    }

    /** Holds the numbers of a user and of a group. */
    public record Owner(String user, String group) {}

    /**
     * A file in which something looks like a token.
     *
     * @param real where its symbolic links lead
     * @param readableByAll its mode and those of the folders above it let every user read it
     * @param settings those of the hashes that are the value of a setting for Consul's token
     * @param changed when it was last written, in seconds since 1970; 0 if that is not known
     * @param hasCommands it is a configuration with a {@code command} or an {@code exec} setting
     */
    public record TracedFile(
            String path,
            String real,
            Owner owner,
            boolean readableByAll,
            Set<String> hashes,
            Set<String> settings,
            long changed,
            boolean hasCommands) {}

    /**
     * A running process.
     *
     * @param identity differs from that of any earlier process with the same ID
     * @param unit the systemd service that it belongs to; empty if it has none that could be restarted
     * @param settings those of the hashes that are the value of a setting for Consul's token
     * @param files the traced files that it was started with
     * @param started in seconds since 1970
     * @param hasCommands an argument tells it to run a command, in the way of consul-template
     */
    public record TracedProcess(
            String pid,
            String identity,
            Owner owner,
            String unit,
            String program,
            Set<String> arguments,
            Set<String> environment,
            Set<String> settings,
            Set<String> files,
            long started,
            boolean hasCommands) {}

    /** Searches these folders and files, the environment files of units, the processes, and the files that those were started with. */
    public static TokenTraces search(Host host, Salt salt, Collection<String> places) {
        String loader = Hosts.LOADER.substring(0, Hosts.LOADER.indexOf('"'));
        List<String> call = new ArrayList<>(List.of("search", salt.text, host.root(), Host.LARGEST_FILE, loader));
        call.addAll(places);
        ScriptOutput answers = host.ask(SCRIPT, call, new byte[0]);
        answers.require(
                ErrorCode.HOST_UNREACHABLE, "cannot search " + host.login().where(), "install the usual tools there");
        long booted = number(answers.text("booted"));
        TokenTraces traces = new TokenTraces(new ArrayList<>(), new ArrayList<>(), new TreeSet<>(), new ArrayList<>());
        answers.byName().forEach((name, said) -> {
            said.find("access").ifPresent(listing -> traces.files.add(file(name, listing, said)));
            said.find("process").ifPresent(facts -> traces.processes.add(process(name, facts, said, booted)));
            said.find("missing").ifPresent(unused -> traces.missing.add(name));
            said.find("unreadable")
                    .ifPresent(why -> traces.unreadable.add(new NotChecked(
                            name.startsWith("/") || name.contains(" ") ? name : "process " + name, why)));
        });
        return traces;
    }

    /** The listing has a line for the file, and one for each folder above it. */
    private static TracedFile file(String path, String listing, ScriptOutput said) {
        List<String> lines = listing.lines().toList();
        String[] own = lines.stream()
                .filter(line -> line.startsWith("-"))
                .findFirst()
                .orElse("- - - - -")
                .split("\\s+", 5);
        boolean readableByAll =
                !lines.isEmpty() && lines.stream().allMatch(line -> line.matches("(?s)(-.{6}r|d.{8}[xt]).*"));
        return new TracedFile(
                path,
                said.text("real"),
                new Owner(own[2], own[3]),
                readableByAll,
                hashes(said, "in-file"),
                hashes(said, "setting"),
                number(said.text("changed")),
                said.find("commands").isPresent());
    }

    private static TracedProcess process(String pid, String facts, ScriptOutput said, long booted) {
        String[] fields = facts.split(" ", 5);
        return new TracedProcess(
                pid,
                pid + "@" + fields[0],
                new Owner(fields[1], fields[2]),
                fields[3].equals("-") ? "" : fields[3],
                fields[4],
                hashes(said, "in-arguments"),
                hashes(said, "in-environment"),
                hashes(said, "setting"),
                said.texts("reads").collect(Collectors.toCollection(TreeSet::new)),
                booted == 0 ? Long.MAX_VALUE : booted + number(fields[0]) / TICKS_PER_SECOND,
                said.find("commands").isPresent());
    }

    private static Set<String> hashes(ScriptOutput said, String word) {
        return said.texts(word).map(line -> line.replaceFirst("(?s)\\s.*", "")).collect(toSet());
    }

    private static long number(String text) {
        return text.matches("\\d{1,18}") ? Long.parseLong(text) : 0;
    }
}
