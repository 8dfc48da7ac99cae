package dev.keyturn.store;

import static org.bouncycastle.util.Arrays.concatenate;

import dev.keyturn.store.file.Envelope;
import dev.keyturn.store.file.PassphraseKey;
import dev.keyturn.store.file.PreferencesException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.bouncycastle.util.Bytes;
import org.bouncycastle.util.Pack;

/**
 * A database's rows, with the manifest that vouches for them. The manifest seals the data key, the number of rows and the
 * XOR of their fingerprints. That is an incremental multiset hash, so a write need not look at the rows that it leaves alone.
 */
final class Snapshot {
    private static final int DIGEST_BYTES = 32;

    final Path file;
    final PassphraseKey fileKey;
    final DataKey key;
    final Rows rows;
    final byte[] manifest;
    private final int count;
    private final byte[] digest;

    /** A change is one transaction, which leads from one manifest to the next. */
    record Change(Snapshot before, List<Row> removed, List<Row> added, Snapshot after) {
        /** The two snapshots share their rows, so this must wait until the change is on disk. */
        Snapshot apply() {
            after.rows.change(removed, added);
            return after;
        }
    }

    private Snapshot(Path file, PassphraseKey fileKey, DataKey key, Rows rows, byte[] plain, byte[] manifest) {
        this.file = file;
        this.fileKey = fileKey;
        this.key = key;
        this.rows = rows;
        this.manifest = manifest;
        this.count = ByteBuffer.wrap(plain).getInt(DataKey.BYTES);
        this.digest = Arrays.copyOfRange(plain, DataKey.BYTES + Integer.BYTES, plain.length);
    }

    static Snapshot empty(Path file, PassphraseKey fileKey) {
        return sealed(file, fileKey, DataKey.fresh(), new Rows(), 0, new byte[DIGEST_BYTES]);
    }

    /**
     * Reads a database and checks its rows against its manifest.
     *
     * @param known has rows that are taken over, with their decoded values, where they are still the same
     */
    static Snapshot read(Path file, Function<Envelope, PassphraseKey> keys, Rows known) {
        Database.Content content = new Database(file).read();
        if (!Envelope.hasSoundChecksum(content.manifest())) {
            throw PreferencesException.damaged(file, "its checksum does not match");
        }
        Envelope envelope = new Envelope(file, content.manifest());
        PassphraseKey fileKey = keys.apply(envelope);
        byte[] plain = envelope.open(fileKey);
        DataKey key = new DataKey(Arrays.copyOf(plain, DataKey.BYTES));
        Snapshot read = new Snapshot(file, fileKey, key, new Rows(), plain, content.manifest());
        byte[] digest = new byte[DIGEST_BYTES];
        for (Database.Stored stored : content.rows()) {
            Row fresh = Row.stored(key, stored.position(), stored.table(), stored.name(), stored.value());
            Row row = known.find(fresh.name).filter(fresh::isStoredAs).orElse(fresh);
            Bytes.xorTo(DIGEST_BYTES, row.fingerprint(), digest);
            read.rows.add(row);
        }
        if (content.rows().size() != read.count || !MessageDigest.isEqual(digest, read.digest)) {
            throw PreferencesException.damaged(file, "its rows are not those that were written");
        }
        return read;
    }

    /** Opens every row, which also finds tampering that has kept a row's CRC. */
    Snapshot verified() {
        rows.all().forEach(row -> row.open(file));
        return this;
    }

    static Change changeOf(Transaction draft) {
        List<Row> removed = draft.removed.all();
        List<Row> added = draft.added.all();
        return new Change(draft.base, removed, added, draft.base.with(removed, added));
    }

    /** Seals every row, as the draft has it, under a new data key. */
    static Change changeOf(Transaction draft, PassphraseKey next) {
        Snapshot base = draft.base;
        Snapshot empty = empty(base.file, next);
        List<Row> added = Stream.concat(base.rows.all().stream().filter(draft::isKept), draft.added.all().stream())
                .map(row -> row.under(empty.key, base.file))
                .toList();
        return new Change(base, base.rows.all(), added, empty.with(List.of(), added));
    }

    private Snapshot with(List<Row> removed, List<Row> added) {
        byte[] next = digest.clone();
        Stream.concat(removed.stream(), added.stream())
                .forEach(row -> Bytes.xorTo(DIGEST_BYTES, row.fingerprint(), next));
        return sealed(file, fileKey, key, rows, count - removed.size() + added.size(), next);
    }

    private static Snapshot sealed(Path file, PassphraseKey fileKey, DataKey key, Rows rows, int count, byte[] digest) {
        byte[] plain = concatenate(key.bytes, Pack.intToBigEndian(count), digest);
        return new Snapshot(file, fileKey, key, rows, plain, Envelope.seal(fileKey, plain));
    }
}
