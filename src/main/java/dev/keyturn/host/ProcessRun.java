package dev.keyturn.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.Deadline;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Threads;
import dev.keyturn.base.file.InputLimit;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.logging.Logger;

/** Holds how a local program ended, and what it printed. */
record ProcessRun(int status, String output, String errors) {
    private static final int KEPT_ERRORS = 64 * 1024;
    private static final Duration GLANCE = Duration.ofMillis(50);
    private static final Duration LAST_WORDS = Duration.ofSeconds(2);

    /** On a busy machine the reader may lag well behind the program's end. Only a daemon that keeps the pipe open makes it wait this long. */
    private static final Duration LAST_OUTPUT = Duration.ofSeconds(15);

    /**
     * Returns empty if the program outlasted the timeout, and was ended. One that prints too much is ended too, and this
     * throws.
     *
     * @param holdInput keeps standard input open until the program has ended or is given up
     */
    static Optional<ProcessRun> run(
            ProcessBuilder program, byte[] input, boolean holdInput, Duration timeout, Cancellation cancellation)
            throws IOException {
        Process process = program.start();
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        ByteArrayOutputStream errors = new ByteArrayOutputStream();
        Thread reader =
                Threads.start("host-output", () -> collect(process.getInputStream(), output, Integer.MAX_VALUE));
        Thread errorReader = Threads.start("host-errors", () -> collect(process.getErrorStream(), errors, KEPT_ERRORS));
        Thread writer = Threads.start("host-input", () -> feed(process.getOutputStream(), input, holdInput));
        try {
            for (Deadline deadline = Deadline.after(timeout);
                    !process.waitFor(GLANCE.toMillis(), TimeUnit.MILLISECONDS); ) {
                cancellation.check();
                requireWithinLimit(output);
                if (deadline.hasPassed()) {
                    return Optional.empty();
                }
            }
            reader.join(LAST_OUTPUT.toMillis());
            requireWithinLimit(output);
            // A shared connection that stays in the background may keep this pipe open.
            errorReader.join(process.exitValue() == 0 ? 1 : LAST_WORDS.toMillis());
            return Optional.of(new ProcessRun(process.exitValue(), output.toString(UTF_8), errors.toString(UTF_8)));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return Optional.empty();
        } finally {
            if (process.isAlive()) {
                List<ProcessHandle> children =
                        holdInput ? List.of() : process.descendants().toList();
                end(process, writer);
                children.forEach(ProcessHandle::destroy);
            }
        }
    }

    private static void requireWithinLimit(ByteArrayOutputStream output) {
        if (output.size() > InputLimit.REPLY.bytes()) {
            KeyturnException refusal = InputLimit.REPLY.exceededBy("what the command printed");
            throw new KeyturnException(ErrorCode.REPLY_TOO_LARGE, refusal.getMessage(), refusal.hint());
        }
    }

    /** Closing its input first lets the far side clear up. */
    private static void end(Process process, Thread writer) {
        if (!writer.isAlive()) {
            feed(process.getOutputStream(), new byte[0], false);
            Cancellation.never().waitUntil(LAST_WORDS, () -> !process.isAlive());
        }
        process.toHandle().destroy();
    }

    static void feed(OutputStream stream, byte[] input, boolean hold) {
        try {
            stream.write(input);
            stream.flush();
            if (!hold) {
                stream.close();
            }
        } catch (IOException e) {
            Logger.getLogger(ProcessRun.class.getName()).fine("the program did not read its input");
        }
    }

    /** Reads to the end, and keeps the start. It closes the pipe once more than a reply's limit is kept, which ends most programs at once. */
    static void collect(InputStream stream, ByteArrayOutputStream output, int kept) {
        byte[] chunk = new byte[8192];
        int limit = InputLimit.REPLY.bytes();
        try (stream) {
            for (int length = stream.read(chunk); length >= 0 && output.size() <= limit; length = stream.read(chunk)) {
                if (output.size() < kept) {
                    output.write(chunk, 0, length);
                }
            }
        } catch (IOException e) {
            Logger.getLogger(ProcessRun.class.getName()).fine("the program's output ended early");
        }
    }
}
