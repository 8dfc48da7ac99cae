package dev.keyturn.token.delivery;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.InputLimit;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.route.UnapprovedCommands;
import dev.keyturn.consul.acl.TokenWithSecret;
import dev.keyturn.host.LocalCommand;
import dev.keyturn.store.file.FileLease;
import dev.keyturn.token.holder.SecretStore;
import dev.keyturn.token.holder.SecretStores;
import dev.keyturn.token.holder.StoreHolder;
import dev.keyturn.token.holder.VaultSecret;
import dev.keyturn.token.journal.RotationContext;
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
            }
        } catch (KeyturnException e) {
            findings.block(ErrorCode.STORE_UNUSABLE, key + " cannot be read: " + e.getMessage(), e.hint());
        }
    }

    @Override
    Optional<byte[]> read() {
        String printed = fetch(command(SecretStore::get));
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
        put(bare ? shorter : wanted);
        if (!shorter.equals(wanted)) {
            String printed = fetch(command(SecretStore::get));
            if (!printed.equals(wanted) && printed.strip().equals(wanted.strip())) {
                put(bare ? wanted : shorter);
            }
        }
    }

    private void put(String text) {
        LocalCommand put = command(SecretStore::put);
        Optional<VaultSecret> whole = VaultSecret.replacedBy(put);
        around.workstation()
                .feed(
                        whole.map(VaultSecret::put).orElse(put),
                        "the put command of " + store,
                        Secret.of(whole.map(secret -> secret.withField(fetch(secret.get()), text))
                                .orElse(text)));
    }

    private String fetch(LocalCommand get) {
        String printed =
                around.workstation().fetch(get, "the get command of " + store).reveal();
        if (printed.length() > InputLimit.HOLDER.bytes()) {
            throw InputLimit.HOLDER.exceededBy("the entry");
        }
        return printed;
    }

    private LocalCommand command(Function<SecretStore, LocalCommand> which) {
        LocalCommand command =
                which.apply(around.preferences().get(SecretStores.SECTION).choose(store));
        around.preferences().get(UnapprovedCommands.SECTION).require(command.text());
        // An imported holder has not been through the parser.
        SecretStore.checkedPlace(store + "/" + key);
        return command.filling(SecretStore.KEY, key);
    }
}
