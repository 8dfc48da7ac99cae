package dev.keyturn.store;

import java.io.IOException;
import java.lang.ref.Cleaner;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Tells cheaply whether anybody has written to the database. It keeps one connection for as long as the file stays as it is. */
final class ManifestWatch {
    private static final Cleaner CLEANER = Cleaner.create();
    private static final Duration PATIENCE = Duration.ofSeconds(1);

    private final Path file;
    private @Nullable Kept kept;

    private record Kept(List<Object> stamp, Connection connection, Cleaner.Cleanable closer) {}

    ManifestWatch(Path file) {
        this.file = file;
    }

    /** Any failure counts as a change, since the full read that follows finds and names the cause. */
    synchronized boolean stillHas(byte[] manifest) {
        try {
            BasicFileAttributes now = Files.readAttributes(file, BasicFileAttributes.class);
            boolean same = Arrays.equals(Database.manifest(connection(now)), manifest);
            if (now.fileKey() == null) {
                // Windows has no file keys to show a replacement, and lets nobody move or delete a database that is
                // open.
                release();
            }
            return same;
        } catch (IOException | SQLException e) {
            release();
            return false;
        }
    }

    private void release() {
        if (kept != null) {
            kept.closer.clean();
            kept = null;
        }
    }

    /** An old connection would go on reading a file that has been replaced. */
    private Connection connection(BasicFileAttributes now) throws SQLException {
        List<Object> stamp = Arrays.asList(now.fileKey(), now.lastModifiedTime());
        if (kept == null || !kept.stamp.equals(stamp)) {
            release();
            // A connection that could write might take the journal of a replacement for its own, and roll it back.
            Connection connection = new Database(file).connect(true, PATIENCE);
            kept = new Kept(stamp, connection, CLEANER.register(this, () -> close(connection)));
        }
        return kept.connection;
    }

    private static void close(Connection connection) {
        try {
            connection.close();
        } catch (SQLException e) {
            Logger.getLogger(ManifestWatch.class.getName()).log(Level.WARNING, "cannot close the database", e);
        }
    }
}
