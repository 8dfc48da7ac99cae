package dev.keyturn.join.node;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.Deadline;
import dev.keyturn.base.Durations;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.join.token.JoinRoutes;
import dev.keyturn.join.token.JoinToken;
import dev.keyturn.net.message.Message;
import dev.keyturn.net.message.MessageClient;
import dev.keyturn.net.message.RejectionException;
import dev.keyturn.pki.file.Keys;
import dev.keyturn.pki.issue.CertificateProfile;
import dev.keyturn.pki.issue.CertificateRequest;
import dev.keyturn.pki.x509.HostNames;
import java.security.KeyPair;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** The new node's side: it checks the listener's pin, makes a key, and fills the folder. */
public record JoinClient(
        NodeFolder folder, Clock clock, Duration timeout, Cancellation cancellation, Consumer<String> progress) {
    private static final String PENDING = NodeFolder.NOTES + "/pending-";

    /** Returns empty if the folder is valid already and that is allowed, in which case the token is not read. */
    public Optional<JoinBundle> join(Supplier<JoinToken> source, boolean ifNeeded) {
        if (isDone(ifNeeded, !pendingKeys().isEmpty())) {
            return Optional.empty();
        }
        JoinToken token = source.get();
        Deadline deadline = Deadline.after(timeout);
        try (MessageClient listener = new MessageClient(token.address(), null, deadline, cancellation)) {
            return folder.filling(deadline.remaining(), () -> fill(listener, token, ifNeeded));
        }
    }

    private Optional<JoinBundle> fill(MessageClient listener, JoinToken token, boolean ifNeeded) {
        String pending = PENDING + token.id() + ".key";
        String writing = pending + ".writing";
        Optional<KeyPair> earlier = folder.files().read(pending).map(bytes -> Keys.read(bytes, pending));
        if (isDone(
                ifNeeded,
                folder.files().has(writing)
                        && earlier.filter(this::ownsAllThatIsThere).isPresent())) {
            return Optional.empty();
        }
        Message offer = call(listener, token, JoinRoutes.OFFER, new Message());
        KeyPair keys = earlier.orElseGet(Keys::generate);
        // On disk before the token can be spent on it, so that a lost reply loses nothing.
        folder.files().write(pending, Keys.pem(keys.getPrivate()).utf8());
        JoinBundle kit = redeem(
                listener,
                token,
                offer,
                keys,
                earlier.isPresent() ? () -> {} : () -> folder.files().delete(pending));
        folder.files().write(writing, "");
        kit.writeTo(folder.files());
        if (!kit.keyFile().isEmpty()) {
            folder.files().write(kit.keyFile(), Keys.pem(keys.getPrivate()).utf8());
        }
        pendingKeys().forEach(folder.files()::delete);
        folder.defect(clock.instant())
                .ifPresent(defect -> progress.accept("keyturn: warning: " + defect + "; check this machine's clock"));
        return Optional.of(kit);
    }

    private JoinBundle redeem(
            MessageClient listener, JoinToken token, Message offer, KeyPair keys, Runnable forgetKey) {
        List<String> names = new ArrayList<>(HostNames.parse(List.of(offer.get("names"))));
        offer.find("uris").orElse("").lines().forEach(names::add);
        String subject = offer.find("subject").filter(text -> !text.isEmpty()).orElse(null);
        CertificateProfile profile = new CertificateProfile(
                offer.get("common-name"), offer.get("organization"), names, true, true, subject, false);
        Message request = new Message()
                .put("csr", CertificateRequest.of(keys, profile).pem())
                .put("folder", folder.files().toString());
        try {
            return JoinBundle.of(call(listener, token, JoinRoutes.REDEEM, request));
        } catch (RejectionException e) {
            if (e.isFinal()) {
                forgetKey.run();
            }
            throw e;
        }
    }

    private Message call(MessageClient listener, JoinToken token, String route, Message message) {
        message.put("token", token.text().reveal());
        Supplier<KeyturnException> wrongPin = () -> new KeyturnException(
                ErrorCode.WRONG_PIN,
                token.address().authority()
                        + " is not the listener that made this token: its key does not match the token's pin",
                "it was not sent the token; check what listens there, and that no proxy ends TLS on the way");
        Predicate<KeyturnException> passing = failure -> failure instanceof RejectionException rejection
                ? rejection.status() == RejectionException.BUSY
                : failure.code() == ErrorCode.UNREACHABLE;
        return listener.persist(
                () -> listener.post(route, message, token.pin(), wrongPin), passing, progress, this::overdue);
    }

    private KeyturnException overdue(KeyturnException last) {
        String first = last instanceof RejectionException
                ? last.hint()
                : "check that Keyturn's window or 'keyturn serve' listens there";
        return new KeyturnException(
                ErrorCode.TIMED_OUT,
                "gave up after " + Durations.format(timeout) + ": " + last.getMessage(),
                first + ", then run this again with the same token and folder");
    }

    /** Throws if the folder is in use and neither valid nor left by an interrupted join. */
    private boolean isDone(boolean ifNeeded, boolean interrupted) {
        List<String> occupants = folder.occupants();
        if (occupants.isEmpty()) {
            return false;
        }
        Optional<String> defect = ifNeeded ? folder.defect(clock.instant()) : Optional.empty();
        if (ifNeeded && defect.isEmpty()) {
            return true;
        }
        if (interrupted) {
            return false;
        }
        throw new KeyturnException(
                ErrorCode.FOLDER_OCCUPIED,
                folder.files() + " already has certificates (" + PlainText.few(occupants) + ")"
                        + defect.map(why -> ", but they cannot be used: " + why).orElse(""),
                "nothing was touched; choose an empty folder or move them away"
                        + (ifNeeded ? "" : ", or pass --if-needed to keep them"));
    }

    private boolean ownsAllThatIsThere(KeyPair keys) {
        String own = Keys.id(keys.getPublic());
        return folder.occupants().stream()
                .map(folder::contents)
                .allMatch(file -> file.certificates().stream()
                                .allMatch(each ->
                                        each.isAuthority() || each.key().id().equals(own))
                        && file.keys().stream()
                                .allMatch(key -> key.publicPart()
                                        .filter(part -> part.id().equals(own))
                                        .isPresent()));
    }

    private List<String> pendingKeys() {
        return folder.files().names(NodeFolder.NOTES).stream()
                .filter(name -> name.startsWith(PENDING))
                .toList();
    }
}
