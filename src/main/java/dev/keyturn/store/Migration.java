package dev.keyturn.store;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Secret;
import dev.keyturn.base.WriteObserver;
import dev.keyturn.base.file.AtomicFiles;
import dev.keyturn.store.file.Envelope;
import dev.keyturn.store.file.FileLease;
import dev.keyturn.store.file.PassphraseKey;
import dev.keyturn.store.file.StateFolder;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.UUID;
import java.util.logging.Logger;

/** Turns a file of format 1 into a database. That file is the truth until the header has replaced it. */
final class Migration {
    private Migration() {}

    /** The caller holds the lock, and renews the spare afterwards. */
    static Snapshot run(PreferencesFiles files, Secret passphrase, WriteObserver writes) {
        StateFolder folder = files.folder;
        Envelope envelope = files.formatOne();
        PassphraseKey key = envelope.unlock(passphrase);
        Transaction draft = new Transaction(Snapshot.empty(folder.database(), key), null);
        StoredJson.sections(folder.preferences(), envelope.open(key))
                .properties()
                .forEach(section -> convert(draft, section.getKey(), section.getValue()));
        Snapshot migrated = Snapshot.changeOf(draft).apply();

        requireNoDriver(folder);
        String origin = envelope.id();
        if (Files.exists(folder.database()) && !files.database.origin().equals(origin)) {
            // Somebody has copied an old file back, and the database holds what was done since.
            Path aside = folder.path().resolve("preferences.replaced-" + System.currentTimeMillis() + ".db");
            writes.around("preferences aside", () -> files.database.moveTo(aside));
            Logger.getLogger(Migration.class.getName()).warning("the database of a later state is kept as " + aside);
        }
        writes.before("preferences database");
        files.database.create(migrated, origin);
        writes.after("preferences database");
        writes.before("preferences header");
        files.writeHeader();
        writes.after("preferences header");
        return migrated;
    }

    private static void convert(Transaction draft, String name, JsonNode section) {
        switch (name) {
            case "activity" -> convertActivity(draft, section.path("entries"));
            case "token-rotations" -> {
                split(draft, section.path("all"), "token-journals");
                split(draft, section.path("batches"), "batch-journals");
                split(draft, section.path("revealed"), "revealed-rotations");
                split(draft, section.path("revoked"), "revoked-secrets");
            }
            case "certificate-rotations" -> split(draft, section.path("all"), "certificate-journals");
            case "tokens" ->
                section.path("clusters")
                        .properties()
                        .forEach(cluster -> convertNotes(draft, cluster.getKey(), cluster.getValue()));
            case "join-tokens" -> {
                split(draft, section.path("all"), "join-tokens");
                draft.store(
                        Transaction.SECTIONS,
                        "join-listener",
                        Collections.singletonMap("key", section.get("listener")));
            }
            case "enrolments" ->
                section.path("byToken")
                        .properties()
                        .forEach(each -> draft.store("enrolments", each.getKey(), each.getValue()));
            default -> draft.store(Transaction.SECTIONS, name, section);
        }
    }

    /** A record's key is its ID, and a text is its own key. */
    private static void split(Transaction draft, JsonNode list, String table) {
        list.forEach(each -> draft.store(table, (each.isTextual() ? each : each.path("id")).asText(), each));
    }

    private static void convertNotes(Transaction draft, String cluster, JsonNode notes) {
        notes.properties()
                .forEach(note -> draft.store(
                        "token-notes",
                        note.getKey() + "@" + cluster,
                        Map.of("cluster", cluster, "accessor", note.getKey(), "note", note.getValue())));
    }

    /** The activity log finds a node's renewal by its number, and needs no key for any other entry. */
    private static void convertActivity(Transaction draft, JsonNode entries) {
        long renewals = 0;
        for (JsonNode entry : entries) {
            boolean renewal = entry.path("action").asText().equals("certificate-renewed");
            draft.store(
                    "activity",
                    renewal ? "renewal-" + ++renewals : UUID.randomUUID().toString(),
                    entry);
        }
        draft.store(Transaction.SECTIONS, "activity-renewals", renewals);
    }

    /** The earlier release could not write its journal any more, and would stop in the middle of a step. */
    private static void requireNoDriver(StateFolder folder) {
        File locks = AtomicFiles.folderOf(folder.lockFile("driver")).toFile();
        for (File lock :
                requireNonNullElse(locks.listFiles((parent, name) -> name.matches("driver-.*\\.lock")), new File[0])) {
            FileLease.acquire(lock.toPath(), Duration.ofSeconds(1))
                    .orElseThrow(() -> new KeyturnException(
                            ErrorCode.PREFERENCES_BUSY,
                            "an earlier Keyturn is running a rotation, so the preferences cannot be upgraded yet",
                            "wait until it ends, or stop it there"))
                    .close();
        }
    }
}
