package dev.keyturn.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.bouncycastle.util.Arrays.concatenate;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import org.bouncycastle.util.Pack;
import org.jspecify.annotations.Nullable;

/** One value in the database. It is sealed, opened and fingerprinted only when that is first needed. */
final class Row {
    final long position;
    final long table;
    final String name;
    private final DataKey key;
    private String label = "";
    private @Nullable Object value;
    private byte @Nullable [] sealed;
    private byte @Nullable [] fingerprint;

    private Row(DataKey key, long position, long table, String name) {
        this.key = key;
        this.position = position;
        this.table = table;
        this.name = name;
    }

    static Row of(DataKey dataKey, long position, String table, String key, Object value) {
        Row row = new Row(dataKey, position, dataKey.tableTag(table), dataKey.rowName(table, key));
        row.label = table + '\0' + key;
        row.value = value;
        return row;
    }

    static Row stored(DataKey key, long position, long table, String name, byte[] sealed) {
        Row row = new Row(key, position, table, name);
        row.sealed = sealed;
        return row;
    }

    /** The section's name serves only the error for JSON that does not fit the type. */
    synchronized <T> T value(Path file, String section, Class<T> type) {
        if (!type.isInstance(value)) {
            byte[] plain = open(file);
            int start = Integer.BYTES + ByteBuffer.wrap(plain).getInt();
            value = StoredJson.read(section, Arrays.copyOfRange(plain, start, plain.length), type);
        }
        return type.cast(value);
    }

    /** The plaintext starts with the table and the key, so a row of any type can be named anew. */
    Row under(DataKey next, Path file) {
        byte[] plain = open(file);
        String[] label = new String(plain, Integer.BYTES, ByteBuffer.wrap(plain).getInt(), UTF_8).split("\0", 2);
        Row row = new Row(next, position, next.tableTag(label[0]), next.rowName(label[0], label[1]));
        row.sealed = next.seal(row.place(), plain);
        return row;
    }

    byte[] open(Path file) {
        return key.open(file, place(), sealed());
    }

    /**
     * SQLite may leave copies of a row behind when it rearranges a page, and secure_delete misses them. It never copies the
     * end of a row that is longer than a page. The padding puts the salt there, and without the salt such a copy is noise.
     */
    synchronized byte[] sealed() {
        if (sealed == null) {
            byte[] prefix = label.getBytes(UTF_8);
            byte[] json = StoredJson.write(requireNonNull(value));
            byte[] plain = new byte[Math.max(Database.PAGE_BYTES, Integer.BYTES + prefix.length + json.length)];
            Arrays.fill(plain, (byte) ' ');
            ByteBuffer.wrap(plain).putInt(prefix.length).put(prefix).put(json);
            sealed = key.seal(place(), plain);
        }
        return sealed;
    }

    synchronized byte[] fingerprint() {
        if (fingerprint == null) {
            fingerprint = key.fingerprint(place(), sealed());
        }
        return fingerprint;
    }

    boolean isStoredAs(Row other) {
        return position == other.position && table == other.table && Arrays.equals(sealed(), other.sealed());
    }

    private byte[] place() {
        return concatenate(Pack.longToBigEndian(position), Pack.longToBigEndian(table), name.getBytes(UTF_8));
    }
}
