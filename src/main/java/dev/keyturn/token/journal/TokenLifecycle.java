package dev.keyturn.token.journal;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.consul.acl.AclApi;
import dev.keyturn.consul.acl.TokenWithSecret;
import dev.keyturn.consul.client.ConsulException;
import dev.keyturn.token.inventory.TokenMark;
import dev.keyturn.token.inventory.TokenNote;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.logging.Level;
import java.util.logging.Logger;

/** Creates, removes and restores a rotation's two tokens. Each operation checks the server and may be repeated. */
public record TokenLifecycle(RotationRun run) {

    public Optional<TokenWithSecret> read(TokenSide side) {
        return acl().token(run.now().token(side).accessor());
    }

    /** Creates the successor unless it has been, and returns the incoming token as the server has it. */
    public TokenWithSecret issue() {
        Rotation rotation = run.now();
        TokenSide side = rotation.incoming();
        if (rotation.removed().contains(side)) {
            return restore(side).orElseThrow(() -> gone(side));
        }
        if (rotation.reverse() || rotation.issued()) {
            return read(side).orElseThrow(() -> gone(side));
        }
        if (isRevoked(rotation.successor())) {
            throw gone(TokenSide.NEW);
        }
        if (!rotation.terms().revoked()
                && rotation.removesOutgoing()
                && read(TokenSide.OLD).isEmpty()
                && !hasExpired(TokenSide.OLD)
                && !isRevoked(rotation.old())) {
            throw new KeyturnException(
                    ErrorCode.TOKEN_GONE,
                    "somebody else has deleted the old token, so no new token is made",
                    "roll back to close this rotation");
        }
        acl().create(rotation.successor());
        TokenWithSecret created = readBack(TokenSide.NEW, rotation.successor());
        // From here on the successor has a fixed expiry, which a restore must not extend.
        run.commit(
                edit -> {
                    edit.successor = created;
                    edit.issued = true;
                },
                run.tokenNote(TokenSide.NEW, note -> note.withInitialManagement(false))
                        .andThen(run.activity(
                                "token-created",
                                "Created " + created.accessor()
                                        + (rotation.replacesOld()
                                                ? " to succeed "
                                                        + rotation.old().accessor()
                                                : ""))));
        return created;
    }

    /** A secondary datacenter learns of a removal by replication. */
    public void awaitRemoval(TokenSide side, Cancellation stop) {
        if (!stop.waitUntil(run.pace().patience(), () -> stillHaving(side).isEmpty())) {
            throw new KeyturnException(
                    ErrorCode.NOT_REMOVED,
                    String.join(" and ", stillHaving(side)) + " still has " + side.words() + " after its removal",
                    "check the servers' logs, and ACL replication");
        }
    }

    /** Removes it, with no wait for that to show. The caller has journalled the token whole, and the intent to remove it. */
    public void send(TokenSide side) {
        TokenWithSecret token = run.now().token(side);
        if (run.now().keepsEmptied(side)) {
            acl().replace(new TokenWithSecret(
                    token.token().withoutGrants(TokenMark.RETIRED_DESCRIPTION), token.secret()));
        } else {
            acl().delete(token.accessor());
        }
    }

    public List<String> stillHaving(TokenSide side) {
        return run.cluster().datacenters().stream()
                .filter(datacenter -> !isRemoved(
                        side,
                        run.cluster()
                                .only(datacenter)
                                .acl()
                                .token(run.now().token(side).accessor())))
                .toList();
    }

    public boolean isRemoved(TokenSide side) {
        return isRemoved(side, read(side));
    }

    /** Returns whether it was revoked, here or by a colleague. Throws if that cannot be told. */
    public boolean isSurelyRevoked(TokenWithSecret token) {
        String hash = RotationRecords.hashOf(token.secret());
        return run.around.records().isRevoked(token.secret())
                || run.cluster().claims().isRevoked(hash);
    }

    /** Asks the same for a token that its holders are waiting for, which no failure may keep from being restored. */
    public boolean isRevoked(TokenWithSecret token) {
        try {
            return isSurelyRevoked(token);
        } catch (KeyturnException e) {
            Logger.getLogger(TokenLifecycle.class.getName()).log(Level.WARNING, "revocations could not be read", e);
            return false;
        }
    }

    private boolean isRemoved(TokenSide side, Optional<TokenWithSecret> found) {
        return found.filter(live ->
                        !run.now().keepsEmptied(side) || !live.token().grants().isEmpty())
                .isEmpty();
    }

    /** Brings back what Keyturn removed, with the same accessor and secret. Empty if it has expired or been revoked meanwhile. */
    public Optional<TokenWithSecret> restore(TokenSide side) {
        TokenWithSecret saved = run.now().token(side);
        Optional<TokenWithSecret> created = recreate(side);
        if (created.isEmpty()) {
            run.commit(edit -> edit.removed.remove(side));
            return Optional.empty();
        }
        TokenWithSecret wanted = created.get();
        if (!wanted.equals(saved)) {
            run.warn("Some policies or roles of " + side.words() + " no longer exist; it was restored without them.");
        }
        TokenWithSecret restored = readBack(side, wanted);
        run.commit(
                edit -> edit.removed.remove(side),
                run.tokenNote(side, note -> {
                            TokenNote known =
                                    side == TokenSide.OLD ? run.now().terms().oldNote() : note;
                            return saved.token().created().map(known::bornAt).orElse(known);
                        })
                        .andThen(run.activity("token-restored", "Restored " + side.words() + ", " + saved.accessor())));
        return Optional.of(restored);
    }

    /** Does the part of a restore that holders wait for. Only Consul's refusal shows that the token has expired. */
    public Optional<TokenWithSecret> recreate(TokenSide side) {
        TokenWithSecret saved = run.now().token(side);
        if (isRevoked(saved)) {
            return Optional.empty();
        }
        TokenWithSecret wanted = acl().withoutDeadLinks(saved);
        try {
            if (run.now().keepsEmptied(side) && read(side).isPresent()) {
                acl().replace(wanted);
            } else {
                acl().create(wanted);
            }
        } catch (ConsulException e) {
            if (!e.isTooLateToCreate()) {
                throw e;
            }
            return read(side).map(live -> wanted);
        }
        if (isRevoked(saved)) {
            // The revocation came while it was being created, and found nothing to delete.
            send(side);
            awaitRemoval(side, Cancellation.never());
            return Optional.empty();
        }
        return Optional.of(wanted);
    }

    private TokenWithSecret readBack(TokenSide side, TokenWithSecret expected) {
        Cancellation.never()
                .waitUntil(
                        run.pace().patience(),
                        () -> read(side)
                                .filter(live -> !live.token().description().equals(TokenMark.RETIRED_DESCRIPTION))
                                .isPresent());
        TokenWithSecret live = read(side)
                .orElseThrow(() -> new KeyturnException(
                        ErrorCode.NOT_CREATED,
                        "Consul accepted " + side.words() + " but does not have it",
                        "check the servers' logs"));
        List<String> differences = new ArrayList<>(live.token().differences(expected.token()));
        if (!live.secret().equals(expected.secret())) {
            differences.add("SecretID");
        }
        if (!differences.isEmpty()) {
            throw new KeyturnException(
                    ErrorCode.TOKEN_DIFFERS,
                    "Consul stored " + side.words() + " with different " + String.join(", ", differences),
                    side == TokenSide.NEW
                            ? "roll back; this server does not copy the token faithfully"
                            : "compare it with the new token, and fix it by hand");
        }
        return live;
    }

    public boolean hasExpired(TokenSide side) {
        return acl().expiresWithin(run.now().token(side).token(), Duration.ZERO);
    }

    public KeyturnException gone(TokenSide side) {
        String how = hasExpired(side) ? " has expired" : " was revoked or deleted, and Keyturn does not bring it back";
        return new KeyturnException(
                ErrorCode.TOKEN_GONE,
                side.words() + how,
                side == TokenSide.NEW
                        ? "roll back, then rotate again"
                        : "rotate the new token instead, after forgetting this rotation");
    }

    private AclApi acl() {
        return run.cluster().acl();
    }
}
