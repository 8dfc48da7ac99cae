package dev.keyturn.token.delivery;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Secret;
import dev.keyturn.base.file.InputLimit;
import dev.keyturn.consul.acl.TokenWithSecret;
import dev.keyturn.store.file.FileLease;
import dev.keyturn.token.holder.StoreHolder;
import dev.keyturn.token.journal.RotationContext;
import dev.keyturn.token.stores.SecretStore;
import dev.keyturn.token.stores.SecretStores;
import dev.keyturn.token.stores.StoreClient;
import java.util.Optional;
import java.util.function.Function;

/** An entry of a secret store. */
final class StorePlace extends ContentPlace {
    private final RotationContext around;
    private final String store;
    private final String key;

    StorePlace(RotationContext around, StoreHolder holder) {
        super("the store's entry " + holder.argument(), ErrorCode.STORE_MISSING, ErrorCode.STORE_LACKS_SECRET);
        this.around = around;
        this.store = holder.store();
        this.key = holder.key();
    }

    @Override
    public void check(TokenWithSecret outgoing, Secret incoming, PlanFindings findings) {
        try {
            if (around.preferences().get(SecretStores.SECTION).choose(store).commands().stream()
                            .filter(command -> findings.blockIfUnreviewed(around.preferences(), command))
                            .count()
                    == 0) {
                checkContent(read(), outgoing.secret(), incoming, findings);
                client().obstacle(key)
                        .ifPresent(obstacle -> findings.block(
                                ErrorCode.STORE_UNUSABLE,
                                key + " cannot be written: " + obstacle,
                                "fix that, or place the secret through a run or manual holder"));
            }
        } catch (KeyturnException e) {
            findings.block(ErrorCode.STORE_UNUSABLE, key + " cannot be read: " + e.getMessage(), e.hint());
        }
    }

    @Override
    Optional<byte[]> read() {
        String printed = fetch();
        if (printed.indexOf('\ufffd') >= 0) {
            throw new KeyturnException(
                    ErrorCode.STORE_UNUSABLE,
                    "the entry is not UTF-8 text, and would not be written back as it is",
                    "have the get command print base64, and the put command decode it");
        }
        return printed.isBlank() ? Optional.empty() : Optional.of(printed.getBytes(UTF_8));
    }

    /** A store has no check-and-set, so at least this workstation's rotations take turns at an entry. */
    @Override
    boolean update(Function<Optional<byte[]>, Optional<byte[]>> change) {
        try (FileLease lock = FilePlace.lock(around, "-store-" + Math.floorMod((store + key).hashCode(), 64))) {
            change.apply(read()).map(bytes -> new String(bytes, UTF_8)).ifPresent(this::write);
            return true;
        }
    }

    /**
     * A line end after the text is either the entry's or the get command's own, and only reading back tells which. The
     * likelier is tried first: a bare secret has none, and a file has one.
     */
    private void write(String wanted) {
        String shorter = wanted.replaceFirst("\\r?\\n\\z", "");
        boolean bare = shorter.chars().noneMatch(Character::isWhitespace);
        client().write(key, bare ? shorter : wanted);
        if (!shorter.equals(wanted)) {
            String printed = fetch();
            if (!printed.equals(wanted) && printed.strip().equals(wanted.strip())) {
                client().write(key, bare ? wanted : shorter);
            }
        }
    }

    private String fetch() {
        String printed = client().read(key);
        if (printed.length() > InputLimit.HOLDER.bytes()) {
            throw InputLimit.HOLDER.exceededBy("the entry");
        }
        return printed;
    }

    private StoreClient client() {
        // An imported holder has not been through the parser.
        SecretStore.checkedPlace(store + "/" + key);
        return StoreClient.of(around.preferences(), store, around.workstation());
    }
}
