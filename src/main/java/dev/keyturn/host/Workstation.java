package dev.keyturn.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.Durations;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Secret;
import dev.keyturn.base.Threads;
import dev.keyturn.base.WriteObserver;
import dev.keyturn.base.file.InputFiles;
import dev.keyturn.base.file.LocaleEncoding;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Reads files and runs commands on the machine that Keyturn runs on. */
public final class Workstation {
    private static final Duration PATIENCE = Duration.ofMinutes(1);
    private static final int KEPT_OUTPUT = 64 * 1024;
    private static final Duration LAST_WORDS = Duration.ofMillis(500);

    private final WriteObserver writes;
    private final Map<String, String> environment;

    public Workstation(WriteObserver writes, Map<String, String> environment) {
        this.writes = writes;
        this.environment = environment;
    }

    /** Returns what the command prints. */
    public Secret fetch(LocalCommand command, String what) {
        return fetchUnless(result -> false, command, what).orElseThrow();
    }

    /** Returns what the command prints, or empty if it fails in the expected way. */
    public Optional<Secret> fetchUnless(Predicate<CommandResult> expected, LocalCommand command, String what) {
        return exchange(command, what, Secret.of(""), expected);
    }

    /** Gives it the secret on standard input. */
    public void feed(LocalCommand command, String what, Secret secret) {
        writes.around("store", () -> exchange(command, what, secret, result -> false));
    }

    /** A command from another workstation, whose folder is not here, runs in the home folder. */
    private Optional<Secret> exchange(
            LocalCommand command, String what, Secret input, Predicate<CommandResult> expected) {
        Path folder = Path.of(command.folder());
        Path place = Files.isDirectory(folder) ? folder : Path.of(System.getProperty("user.home"));
        CommandResult result = ask(command.text(), place, environment, input.utf8(), PATIENCE)
                .orElseThrow(() -> new KeyturnException(
                        ErrorCode.COMMAND_FAILED,
                        what + " was ended after " + Durations.format(PATIENCE),
                        "it must not ask anything"));
        if (result.status() != 0 && expected.test(result)) {
            return Optional.empty();
        }
        new CommandResult(result.status(), input.hideIn(result.output()))
                .require(what, ErrorCode.COMMAND_FAILED, "check that it works in a shell here");
        return Optional.of(Secret.of(result.output()));
    }

    /** Returns the user and this machine, for colleagues to read. No name is looked up. */
    public String whoAmI() {
        Path kernel = Path.of("/proc/sys/kernel/hostname");
        Optional<String> host = Stream.of("HOSTNAME", "COMPUTERNAME")
                .flatMap(name -> Stream.ofNullable(environment.get(name)))
                .findFirst()
                .or(() -> Files.isReadable(kernel)
                        ? Optional.of(InputFiles.text(InputFiles.read(kernel)))
                        : ask("hostname", Path.of("").toAbsolutePath(), Map.of(), new byte[0], LAST_WORDS)
                                .map(CommandResult::output));
        return System.getProperty("user.name") + "@"
                + host.map(String::strip).filter(name -> !name.isEmpty()).orElse("this workstation");
    }

    public LocalFiles files() {
        return new LocalFiles(writes, environment);
    }

    /** Returns empty if there is no such file. */
    public Optional<byte[]> read(Path file) {
        return files().read(file).content();
    }

    /** Returns why {@link #write} would fail, as far as that can be told without writing. */
    public Optional<String> obstacleToWriting(Path file) {
        try {
            return files().read(file).obstacle();
        } catch (KeyturnException e) {
            return Optional.of(e.getMessage());
        }
    }

    /** Replaces whatever the file has, as {@link LocalFiles#replace} does. */
    public void write(Path file, byte[] content) {
        if (!files().replace(files().read(file), content)) {
            throw new KeyturnException(ErrorCode.FILE_UNWRITABLE, "something else is writing " + file, "try again");
        }
    }

    /** Runs a shell command. If it outlasts the timeout or is cancelled, it and its children are ended. */
    public CommandResult run(
            String command,
            Path folder,
            Map<String, String> variables,
            Secret input,
            RunningCommandFile trace,
            Duration timeout,
            Cancellation cancellation) {
        ProcessBuilder builder = shell(command, folder, environment).redirectErrorStream(true);
        builder.environment().putAll(variables);
        return writes.around("command", () -> {
            try {
                return converse(builder.start(), input, trace, timeout, cancellation);
            } catch (IOException e) {
                throw cannotRun(e);
            }
        });
    }

    /** Runs a shell command in the working folder, with no input. It is ended only at the timeout. */
    public CommandResult runToEnd(String command, Duration timeout) {
        return writes.around(
                "command",
                () -> ask(command, Path.of("").toAbsolutePath(), environment, new byte[0], timeout)
                        .orElseThrow(() -> CommandResult.overdue(timeout)));
    }

    /**
     * Runs a shell command for its answer: standard output or, if it fails, standard error. Returns empty if it was ended at
     * the timeout.
     */
    public static Optional<CommandResult> ask(
            String command, Path folder, Map<String, String> variables, byte[] input, Duration timeout) {
        try {
            return ProcessRun.run(shell(command, folder, variables), input, false, timeout, Cancellation.never())
                    .map(done -> new CommandResult(done.status(), done.status() == 0 ? done.output() : done.errors()));
        } catch (IOException e) {
            throw cannotRun(e);
        }
    }

    private static ProcessBuilder shell(String command, Path folder, Map<String, String> variables) {
        LocaleEncoding.requireEncodable(command);
        boolean windows = System.getProperty("os.name").startsWith("Windows");
        ProcessBuilder builder = new ProcessBuilder(
                        windows ? List.of("cmd.exe", "/c", command) : List.of("/bin/sh", "-c", command))
                .directory(folder.toFile());
        builder.environment().putAll(variables);
        return builder;
    }

    private static KeyturnException cannotRun(IOException cause) {
        return new KeyturnException(
                ErrorCode.COMMAND_FAILED, "cannot run the command: " + InputFiles.reason(cause), "", cause);
    }

    private static CommandResult converse(
            Process process, Secret input, RunningCommandFile trace, Duration timeout, Cancellation cancellation)
            throws IOException {
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        Thread reader = Threads.start(
                "command-output", () -> ProcessRun.collect(process.getInputStream(), output, KEPT_OUTPUT));
        try {
            ProcessRun.feed(process.getOutputStream(), input.utf8(), false);
            trace.begin(process.toHandle());
            if (!cancellation.waitUntil(timeout, () -> !process.isAlive())) {
                throw CommandResult.overdue(timeout);
            }
        } finally {
            if (process.isAlive()) {
                List<ProcessHandle> children = process.descendants().toList();
                process.destroyForcibly();
                children.forEach(ProcessHandle::destroyForcibly);
            }
            trace.end();
        }
        // A daemon that the command started may keep the pipe open for good.
        Cancellation.never().waitUntil(LAST_WORDS, () -> !reader.isAlive());
        return new CommandResult(process.exitValue(), output.toString(UTF_8));
    }
}
