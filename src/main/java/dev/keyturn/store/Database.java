package dev.keyturn.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.file.AtomicFiles;
import dev.keyturn.base.file.InputFiles;
import dev.keyturn.store.file.FileLease;
import dev.keyturn.store.file.PreferencesException;
import dev.keyturn.store.file.StateFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteConnection;
import org.sqlite.SQLiteErrorCode;
import org.sqlite.SQLiteException;
import org.sqlite.SQLiteOpenMode;

/**
 * One SQLite file, which sees only ciphertext. A process loses SQLite's POSIX locks when anything in it closes the file,
 * and a reader elsewhere would then roll back a write that is under way. So each transaction also holds a lease.
 */
final class Database {
    static final int PAGE_BYTES = 1024;
    private static final Set<SQLiteErrorCode> UNREADABLE = Set.of(
            SQLiteErrorCode.SQLITE_IOERR_READ,
            SQLiteErrorCode.SQLITE_IOERR_SHORT_READ,
            SQLiteErrorCode.SQLITE_IOERR_CORRUPTFS);

    private final Path file;

    @SuppressWarnings("ArrayRecordComponent")
    record Stored(long position, long table, String name, byte[] value) {}

    @SuppressWarnings("ArrayRecordComponent")
    record Content(byte[] manifest, List<Stored> rows) {}

    private interface Work<T> {
        T run(Connection connection) throws SQLException;
    }

    Database(Path file) {
        this.file = file;
    }

    /**
     * Builds the database in memory and puts it in the file's place in one step.
     *
     * @param origin names the file of format 1 that it was made from, or is empty; the first write clears it
     */
    void create(Snapshot snapshot, String origin) {
        try (FileLease lease = lease();
                SQLiteConnection memory =
                        (SQLiteConnection) new SQLiteConfig().createConnection("jdbc:sqlite::memory:");
                Statement sql = memory.createStatement()) {
            sql.executeUpdate("PRAGMA page_size = " + PAGE_BYTES);
            sql.executeUpdate("CREATE TABLE manifest (value BLOB, origin TEXT)");
            sql.executeUpdate("CREATE TABLE rows (position INTEGER PRIMARY KEY, tag INTEGER, name TEXT, value BLOB)");
            sql.executeUpdate("BEGIN");
            execute(memory, "INSERT INTO manifest VALUES (?, ?)", snapshot.manifest, origin);
            insert(memory, snapshot.rows.all());
            sql.executeUpdate("COMMIT");
            // SQLite would roll a journal of the old file back into the new one.
            Files.deleteIfExists(journal());
            AtomicFiles.writePrivate(file, memory.serialize("main"));
        } catch (SQLException e) {
            throw failure("write", e);
        } catch (IOException e) {
            throw PreferencesFiles.cannot("write", file, InputFiles.reason(e), e);
        }
    }

    Content read() {
        return transaction("read", connection -> {
            byte[] manifest = manifest(connection);
            List<Stored> rows = new ArrayList<>();
            try (Statement sql = connection.createStatement();
                    ResultSet found = sql.executeQuery("SELECT position, tag, name, value FROM rows")) {
                while (found.next()) {
                    String name = found.getString(3);
                    byte[] value = found.getBytes(4);
                    if (name == null || value == null || value.length < PAGE_BYTES) {
                        throw PreferencesException.damaged(file, "one of its rows is incomplete");
                    }
                    rows.add(new Stored(found.getLong(1), found.getLong(2), name, value));
                }
            }
            return new Content(manifest, rows);
        });
    }

    /** The change is on disk when this returns. It is refused if the file is not in the state that it starts from. */
    void write(Snapshot.Change change) {
        transaction("write", connection -> {
            String replace = "UPDATE manifest SET value = ?, origin = '' WHERE value = ?";
            if (execute(connection, replace, change.after().manifest, change.before().manifest) != 1) {
                throw PreferencesException.damaged(file, "it was replaced during a write");
            }
            for (Row row : change.removed()) {
                execute(connection, "DELETE FROM rows WHERE position = ?", row.position);
            }
            insert(connection, change.added());
            return true;
        });
    }

    /** Returns an empty text if the database has been written since it was made, or is damaged. */
    String origin() {
        try {
            return transaction(
                    "read", connection -> new String(first(connection, "SELECT origin FROM manifest"), UTF_8));
        } catch (PreferencesException e) {
            return "";
        }
    }

    /** Finds damage outside the rows, which only a write would otherwise meet. */
    void checkStructure() {
        byte[] verdict = transaction("read", connection -> first(connection, "PRAGMA integrity_check(1)"));
        if (!new String(verdict, UTF_8).equals("ok")) {
            throw PreferencesException.damaged(file, "its pages do not fit together");
        }
    }

    /** Moves the file with its journal, and tells whether there was a file. */
    boolean moveTo(Path target) {
        try {
            boolean exists = Files.exists(file);
            if (Files.exists(journal())) {
                Files.move(journal(), new Database(target).journal());
            }
            if (exists) {
                Files.move(AtomicFiles.followLinks(file), target);
            }
            return exists;
        } catch (IOException e) {
            throw PreferencesFiles.cannot("move", file, InputFiles.reason(e), e);
        }
    }

    Connection connect(boolean readOnly, Duration patience) throws SQLException {
        SQLiteConfig config = new SQLiteConfig();
        config.setReadOnly(readOnly);
        config.resetOpenMode(SQLiteOpenMode.CREATE);
        config.setBusyTimeout((int) patience.toMillis());
        config.setGetGeneratedKeys(false);
        return config.createConnection("jdbc:sqlite:" + file.toUri());
    }

    static byte[] manifest(Connection connection) throws SQLException {
        return first(connection, "SELECT value FROM manifest");
    }

    private <T> T transaction(String verb, Work<T> work) {
        if (Files.notExists(file)) {
            throw PreferencesException.damaged(file, "the file is missing");
        }
        try (FileLease lease = lease();
                Connection connection = connect(false, PreferencesFiles.LOCK_PATIENCE);
                Statement sql = connection.createStatement()) {
            // Only EXTRA also syncs the removal of the journal, which is the moment of the commit.
            sql.executeUpdate("PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON; PRAGMA secure_delete = ON;"
                    + " PRAGMA temp_store = MEMORY; BEGIN");
            T result = work.run(connection);
            sql.executeUpdate("COMMIT");
            return result;
        } catch (SQLException e) {
            throw failure(verb, e);
        }
    }

    /** No other lock is taken while it is held. Returns null in a read-only folder, where no write can be under way. */
    private @Nullable FileLease lease() {
        StateFolder folder = new StateFolder(AtomicFiles.folderOf(file));
        return Files.isWritable(folder.path())
                ? FileLease.acquire(folder.lockFile(file.getFileName().toString()), PreferencesFiles.LOCK_PATIENCE)
                        .orElseThrow(PreferencesFiles::busy)
                : null;
    }

    private static void insert(Connection connection, List<Row> rows) throws SQLException {
        String insert = "INSERT INTO rows VALUES (?, ?, ?, ?)";
        for (Row row : rows) {
            execute(connection, insert, row.position, row.table, row.name, row.sealed());
        }
    }

    private static int execute(Connection connection, String text, Object... arguments) throws SQLException {
        try (PreparedStatement sql = connection.prepareStatement(text)) {
            for (int i = 0; i < arguments.length; i++) {
                sql.setObject(i + 1, arguments[i]);
            }
            return sql.executeUpdate();
        }
    }

    private static byte[] first(Connection connection, String query) throws SQLException {
        try (Statement sql = connection.createStatement();
                ResultSet found = sql.executeQuery(query)) {
            return requireNonNullElse(found.next() ? found.getBytes(1) : null, new byte[0]);
        }
    }

    private Path journal() throws IOException {
        return Path.of(AtomicFiles.followLinks(file) + "-journal");
    }

    private KeyturnException failure(String verb, SQLException e) {
        if (!(e instanceof SQLiteException sqlite)) {
            return new KeyturnException(
                    ErrorCode.STATE_FOLDER, "cannot load SQLite: " + e.getMessage(), "install Keyturn again", e);
        }
        // The low byte of a result code gives its kind. Bytes that the disk cannot give back count as damage.
        SQLiteErrorCode exact = sqlite.getResultCode();
        SQLiteErrorCode code = UNREADABLE.contains(exact)
                ? SQLiteErrorCode.SQLITE_CORRUPT
                : SQLiteErrorCode.getErrorCode(exact.code & 0xff);
        return switch (code) {
            case SQLITE_BUSY -> PreferencesFiles.busy();
            case SQLITE_CORRUPT, SQLITE_NOTADB, SQLITE_ERROR, SQLITE_CONSTRAINT, SQLITE_TOOBIG ->
                PreferencesException.damaged(file, "it is not a sound database");
            default -> PreferencesFiles.cannot(verb, file, code.message.toLowerCase(Locale.ROOT), e);
        };
    }
}
