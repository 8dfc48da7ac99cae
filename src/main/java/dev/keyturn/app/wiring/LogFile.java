package dev.keyturn.app.wiring;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keyturn.base.PlainText;
import dev.keyturn.base.file.AtomicFiles;
import dev.keyturn.store.file.StateFolder;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.logging.Formatter;
import java.util.logging.Handler;
import java.util.logging.LogManager;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;

/** Writes the log that has what users are spared, stack traces above all. Several processes may append to it at once. */
public final class LogFile extends Handler {
    private static final long ROLL_AT = 2 << 20;

    private final Path file;
    private final Formatter messages = new SimpleFormatter();

    private LogFile(Path file) {
        this.file = file;
    }

    /** Sends all logging, the libraries' too, to the state folder and none to the terminal. */
    public static void install(StateFolder folder) {
        LogManager.getLogManager().reset();
        Logger.getLogger("").addHandler(new LogFile(folder.log()));
    }

    @Override
    public synchronized void publish(LogRecord record) {
        StringWriter text = new StringWriter();
        text.append(record.getInstant() + " " + record.getLevel() + " ["
                + ProcessHandle.current().pid() + "] " + PlainText.line(messages.formatMessage(record)) + "\n");
        if (record.getThrown() != null) {
            record.getThrown().printStackTrace(new PrintWriter(text));
        }
        try {
            AtomicFiles.createPrivateFolder(AtomicFiles.folderOf(file));
            if (Files.exists(file) && Files.size(file) > ROLL_AT) {
                Files.move(file, file.resolveSibling(file.getFileName() + ".1"), StandardCopyOption.REPLACE_EXISTING);
            }
            try (FileChannel channel =
                    AtomicFiles.openPrivate(file, StandardOpenOption.CREATE, StandardOpenOption.APPEND)) {
                // No secret is ever logged on purpose. This catches one that a library quotes, at the cost of
                // accessors.
                channel.write(
                        ByteBuffer.wrap(PlainText.hideSecrets(text.toString()).getBytes(UTF_8)));
            }
        } catch (IOException ignored) {
            // A log that cannot be written has nowhere to say so, and must not stop a rotation.
        }
    }

    @Override
    public void flush() {}

    @Override
    public void close() {}
}
