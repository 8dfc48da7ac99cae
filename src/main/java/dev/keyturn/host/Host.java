package dev.keyturn.host;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.Durations;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Secret;
import dev.keyturn.base.file.InputFiles;
import dev.keyturn.base.file.InputLimit;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Gives access to a node's files, commands and processes. Paths are absolute, and a name is never more than text. */
public record Host(Hosts hosts, HostLogin login, String root) {

    static final String LARGEST_FILE = Integer.toString(InputLimit.HOLDER.bytes());
    private static final String SCRIPT = script("host.sh");

    /**
     * Holds a file as it was read.
     *
     * @param content empty if there is no such file
     * @param version changes with the content
     * @param obstacle why replacing it would fail, as far as that can be told without writing
     */
    public record Seen(String path, Optional<byte[]> content, String version, Optional<String> obstacle) {}

    /**
     * Holds the content of many files by path, and those that exist but could not be read.
     *
     * @param links where the symbolic links in a folder lead
     */
    public record Listing(
            Map<String, byte[]> files, Set<String> missing, List<NotChecked> unreadable, Map<String, String> links) {}

    /** Holds files without their private keys, and by path what is known of those. A file with no certificate is listed as empty. */
    public record PublicFiles(Listing listing, Map<String, KeyFile> keys) {}

    /**
     * Describes a private key that has stayed where it is.
     *
     * @param mode such as {@code rw-r-----}
     * @param group the number of its group
     * @param publicPem empty if the key is encrypted, or the node has no openssl
     */
    public record KeyFile(String mode, boolean ownedByRoot, String group, String publicPem) {
        private static KeyFile of(String listing, String publicPem) {
            String[] fields = listing.split("\\s+", 5);
            String mode = fields[0].replaceFirst(".(.{9}).*", "$1");
            return new KeyFile(
                    mode, fields.length > 2 && fields[2].equals("0"), fields.length > 3 ? fields[3] : "", publicPem);
        }
    }

    /** Holds the number of a process's group, and the value of one variable in its environment. Each is empty where it cannot be read. */
    public record ProcessFacts(String group, String variable) {}

    /** Describes a running process, with its working folder and the open files that were asked about. Both are empty for another user's. */
    public record Program(String pid, String name, List<String> arguments, String folder, List<String> openFiles) {
        /** Returns a path as the process means it. It stays relative if the working folder is not known. */
        public String resolve(String path) {
            return (path.startsWith("/") || folder.isEmpty() ? path : folder + "/" + path)
                    .replaceAll("/\\.?(?=/|$)", "");
        }
    }

    /** Returns where to look for something that usually has this path. */
    public String usualPlace(String path) {
        return root + path;
    }

    /** Returns who Keyturn is there. */
    public String user() {
        return ask(List.of("say_user")).text("user");
    }

    public Seen read(String path) {
        ScriptOutput answers = ask(List.of("read_one", LARGEST_FILE, path));
        Listing listing = listing(answers);
        Optional<String> why = answers.find("failed")
                .or(() -> listing.unreadable.stream().map(NotChecked::message).findFirst());
        if (why.isPresent()) {
            throw new KeyturnException(
                    ErrorCode.FILE_UNUSABLE,
                    "cannot read " + path + " on " + login.where() + ": " + why.get(),
                    login.sudo() || login.ssh() == null
                            ? "check the path and its permissions"
                            : "check the path, or give that host sudo");
        }
        return new Seen(
                path, Optional.ofNullable(listing.files.get(path)), answers.text("version"), answers.find("obstacle"));
    }

    /** Returns the names in a folder, the folders first and with a slash after each. No file is read. */
    public List<String> list(String folder) {
        return ask(List.of("list_folder", folder))
                .require(
                        ErrorCode.FILE_UNUSABLE,
                        "cannot list " + folder + " on " + login.where(),
                        "choose another folder, or give that host sudo")
                .texts("entry")
                .sorted(Comparator.comparing((String name) -> !name.endsWith("/"))
                        .thenComparing(name -> name))
                .toList();
    }

    /** Reads each file, and the files directly in each folder, in one round trip. */
    public Listing readAll(Collection<String> paths) {
        return listing(readAll("say_file", paths));
    }

    private ScriptOutput readAll(String function, Collection<String> paths) {
        return ask(Stream.concat(Stream.of("read_all", function, LARGEST_FILE), paths.stream())
                .toList());
    }

    /** Reads as {@link #readAll} does, but only what is public: PEM certificates, and facts about the keys. */
    public PublicFiles readPublic(Collection<String> paths) {
        ScriptOutput answers = readAll("say_public", paths);
        Map<String, KeyFile> keys = new TreeMap<>();
        answers.byName()
                .forEach((path, said) ->
                        said.find("mode").ifPresent(mode -> keys.put(path, KeyFile.of(mode, said.text("public")))));
        return new PublicFiles(listing(answers), keys);
    }

    /**
     * Replaces the file's content, and keeps its owner, mode, access list, attributes and links. A new file is for its owner
     * alone. Returns false, with nothing written, if it is no longer as it was seen.
     */
    public boolean replace(Seen seen, byte[] content) {
        List<String> call = List.of("write_one", seen.path, seen.version, Integer.toString(content.length));
        ScriptOutput answers =
                hosts.writes.around("file " + seen.path + " on " + login.where(), () -> ask("", call, content));
        answers.require(
                ErrorCode.FILE_UNWRITABLE,
                "cannot write " + seen.path + " on " + login.where(),
                "check the permissions and free space of its folder");
        return answers.find("written").isPresent();
    }

    /** Runs a shell command. If it outlasts the limit, is cancelled or loses Keyturn, it and its children are ended. */
    public CommandResult run(
            String command, Map<String, String> variables, Secret input, Duration limit, Cancellation cancellation) {
        String exports = variables.entrySet().stream()
                .map(each -> line(List.of("export", each.getKey() + "=" + each.getValue())))
                .collect(joining());
        byte[] request = request(exports + line(List.of("run_one", command, input.reveal())), new byte[0]);
        ScriptOutput answers = hosts.writes.around(
                "command on " + login.where(),
                () -> answers(hosts.exchange(login, request, true, limit, cancellation)
                        .orElseThrow(() -> CommandResult.overdue(limit))));
        String status = answers.find("status")
                .orElseThrow(() -> new KeyturnException(
                        ErrorCode.COMMAND_FAILED,
                        "cannot run the command on " + login.where() + ": " + answers.text("failed"),
                        ""));
        return new CommandResult(Integer.parseInt(status), answers.decoded("output"));
    }

    /**
     * Returns the processes whose name has this start, with their open files that contain that text. Returns none where
     * there is no /proc.
     */
    public List<Program> programs(String name, String openFile) {
        List<Program> programs = new ArrayList<>();
        ask(List.of("list_programs", name, openFile, usualPlace("/proc")))
                .byName()
                .forEach((path, said) -> programs.add(new Program(
                        path.replaceFirst(".*/", ""),
                        said.text("program"),
                        List.of(said.decoded("arguments").split("\0", -1)),
                        said.text("folder"),
                        said.text("open").lines().toList())));
        return programs;
    }

    /** Nothing else of the process's environment leaves the node. */
    public ProcessFacts factsOf(Program process, String variable) {
        ScriptOutput answers = ask(List.of("say_process", process.pid, variable));
        return new ProcessFacts(answers.text("group"), answers.text("variable"));
    }

    /** Has the process reload. With {@code reallySend} off, it only finds out whether that is allowed. */
    public void hangUp(Program process, boolean reallySend) {
        Supplier<ScriptOutput> call = () -> ask(List.of("send_signal", reallySend ? "HUP" : "0", process.pid));
        ScriptOutput answers = reallySend ? hosts.writes.around("SIGHUP on " + login.where(), call) : call.get();
        answers.find("failed").ifPresent(why -> {
            throw new KeyturnException(
                    ErrorCode.CANNOT_RELOAD,
                    "cannot signal " + process.name + " on " + login.where() + ": "
                            + why.strip().replaceFirst("(?s).*: ", ""),
                    "give that host sudo, or a command that reloads (--reload COMMAND)");
        });
    }

    private ScriptOutput ask(List<String> call) {
        return ask("", call, new byte[0]);
    }

    /** The functions are defined before the call, beside those that every call has. */
    ScriptOutput ask(String functions, List<String> call, byte[] content) {
        Duration limit = hosts.timeout.multipliedBy(3);
        return hosts.exchange(login, request(functions + line(call), content), false, limit, Cancellation.never())
                .map(this::answers)
                .orElseThrow(() -> new KeyturnException(
                        ErrorCode.HOST_UNREACHABLE,
                        login.where() + " did not answer within " + Durations.format(limit),
                        "check the host and the way to it, or allow more time (--timeout)"));
    }

    private ScriptOutput answers(ProcessRun exchange) {
        return ScriptOutput.parse(exchange.output()).orElseThrow(() -> login.failure(exchange));
    }

    private static String line(List<String> words) {
        if (words.stream().anyMatch(word -> word.contains("\0"))) {
            throw new BadInputException("a path or command has a NUL character", "leave it out");
        }
        return words.stream().map(PlainText::shellWord).collect(joining(" ", "", "\n"));
    }

    /** Encodes the script and the call as one line for printf to unfold, so that the shell reads no further, then the content. */
    private static byte[] request(String call, byte[] content) {
        ByteArrayOutputStream request = new ByteArrayOutputStream();
        request.writeBytes(
                ((SCRIPT + call + "finish").replace("\\", "\\\\").replace("\n", "\\n") + "\n").getBytes(UTF_8));
        request.writeBytes(content);
        return request.toByteArray();
    }

    private static Listing listing(ScriptOutput answers) {
        Listing listing = new Listing(new TreeMap<>(), new TreeSet<>(), new ArrayList<>(), new TreeMap<>());
        for (ScriptOutput.Answer answer : answers.all()) {
            switch (answer.word()) {
                case "file" ->
                    answer.bytes()
                            .ifPresentOrElse(
                                    bytes -> listing.files.put(answer.name(), bytes),
                                    () -> listing.unreadable.add(new NotChecked(answer.name(), "reading it failed")));
                case "link" -> listing.links.put(answer.name(), answer.text());
                case "missing" -> listing.missing.add(answer.name());
                case "unreadable" -> listing.unreadable.add(new NotChecked(answer.name(), answer.text()));
                default -> {}
            }
        }
        return listing;
    }

    /** Returns the script without comments and indentation, because a shell reads its input a byte at a time. */
    static String script(String name) {
        return InputFiles.resource(Host.class, name)
                .lines()
                .map(String::strip)
                .filter(line -> !line.isEmpty() && !line.startsWith("#"))
                .collect(joining("\n", "", "\n"));
    }
}
