package dev.keyturn.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keyturn.base.PlainText;
import dev.keyturn.base.file.AtomicFiles;
import dev.keyturn.base.file.InputFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** Keeps a note on disk of the command now running. A command outlives a Keyturn that is killed, and may still write. */
public record RunningCommandFile(Path file) {
    /** Returns the process of an earlier command, if it is still there. */
    public Optional<ProcessHandle> survivor() {
        if (!Files.exists(file)) {
            return Optional.empty();
        }
        String noted = InputFiles.text(InputFiles.read(file));
        // A process ID may have been reused, so the start time must match too.
        return Optional.of(noted)
                .filter(text -> text.matches("\\d{1,18} .*"))
                .flatMap(text -> ProcessHandle.of(Long.parseLong(text.replaceFirst(" .*", ""))))
                .filter(process -> describe(process).equals(noted)
                        && process.info().command().isPresent());
    }

    void begin(ProcessHandle process) throws IOException {
        AtomicFiles.write(file, describe(process).getBytes(UTF_8));
    }

    void end() throws IOException {
        Files.deleteIfExists(file);
    }

    private static String describe(ProcessHandle process) {
        return process.pid() + " "
                + process.info().startInstant().map(PlainText::rfc3339).orElse("");
    }
}
