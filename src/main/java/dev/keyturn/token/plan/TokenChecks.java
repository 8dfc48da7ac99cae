package dev.keyturn.token.plan;

import dev.keyturn.base.Blocker;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.PlainText;
import dev.keyturn.consul.acl.TokenWithSecret;
import dev.keyturn.consul.client.Permission;
import dev.keyturn.consul.kv.ClaimApi;
import dev.keyturn.procedure.Claims;
import dev.keyturn.token.delivery.PlanFindings;
import dev.keyturn.token.inventory.ListedToken;
import dev.keyturn.token.inventory.TokenMark;
import dev.keyturn.token.journal.Rotation;
import dev.keyturn.token.journal.RotationContext;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** The plan's look at the token itself. */
public record TokenChecks(RotationContext around, ListedToken listed, TokenWithSecret old, PlanFindings findings) {
    private static final Duration NEARLY_EXPIRED = Duration.ofMinutes(10);

    public static final Blocker NO_ACL_WRITE = new Blocker(
            ErrorCode.KEYTURN_LACKS_RIGHTS,
            "Keyturn's token lacks acl:write",
            "connect with a token whose policy has acl = \"write\"");

    public static Blocker alreadyRotating(Rotation other) {
        return new Blocker(
                ErrorCode.ALREADY_ROTATING,
                "the token is part of rotation " + other.leadId() + ", which is unfinished ("
                        + other.state().word() + ")",
                "resume that one, or roll it back");
    }

    /** Returns false for a token that no choice of holders and no override could rotate. */
    boolean canBeRotatedAtAll() {
        if (listed.is(TokenMark.ANONYMOUS)) {
            findings.block(
                    ErrorCode.ANONYMOUS_TOKEN,
                    "the anonymous token has no secret to change, and cannot be deleted",
                    "to limit requests that bring no token, change its policies");
        } else if (listed.is(TokenMark.LOGIN)) {
            findings.block(
                    ErrorCode.LOGIN_TOKEN,
                    "the token comes from a login through "
                            + old.token().authMethod().orElse("")
                            + ", and such a token can be neither copied nor restored",
                    "have its holder log in again, then log the old token out");
        } else if (listed.is(TokenMark.LEGACY) || old.token().isLegacy()) {
            findings.block(
                    ErrorCode.LEGACY_TOKEN,
                    "this is a legacy token, whose embedded rules can be neither copied nor restored",
                    "move it to policies first: consul acl token update -upgrade-legacy");
        } else if (listed.is(TokenMark.RETIRED)) {
            findings.block(
                    ErrorCode.RETIRED_TOKEN,
                    "this is a retired initial management token; it has no grants, and keeps Consul from re-creating it",
                    "leave it, or delete it once no server's configuration names it");
        } else if (old.secret().isEmpty()) {
            findings.add(NO_ACL_WRITE);
        } else {
            Optional<Rotation> other = around.records().unfinishedInvolving(old.accessor());
            other.map(TokenChecks::alreadyRotating).ifPresent(findings.blockers::add);
            return other.isEmpty();
        }
        return false;
    }

    void weighConsequences(boolean initialManagement) {
        if (listed.is(TokenMark.VAULT)) {
            findings.block(
                    ErrorCode.VAULT_TOKEN,
                    "the description shows that Vault issued this token, and Vault tracks it by its accessor",
                    "read a new credential from Vault, then revoke the old lease");
        }

        around.records().unfinished().stream()
                .filter(other -> other.cluster().equals(around.cluster().name()) && other.isExposed())
                .findFirst()
                .ifPresent(
                        other -> findings.warn(
                                "Rotation " + other.leadId()
                                        + " has a token deleted on trial. Each trial may pause on the other's damage, so let that one end first."));
        if (listed.is(TokenMark.MANAGEMENT) && !initialManagement) {
            findings.warn(
                    "If a server's configuration names this as its initial management token, Consul will re-create it at the next election."
                            + " In that case say so (--initial-management), and it is emptied instead of deleted.");
        }
        old.token()
                .expires()
                .filter(end -> end.isBefore(around.clock().instant().plus(NEARLY_EXPIRED)))
                .ifPresent(end -> findings.warn("The token expires at " + PlainText.time(end)
                        + ". Consul will not re-create it in its last minute, so it may be impossible to restore."));
    }

    public static void checkColleagues(RotationContext around, String accessor, PlanFindings findings) {
        for (ClaimApi.Claim claim : around.claims().ofOthers(around.cluster())) {
            if (claim.tokens().contains(accessor)) {
                findings.add(Claims.blocker(claim));
            } else {
                findings.warn(claim.who() + " is rotating other tokens (" + claim.id() + ", " + claim.phase()
                        + "). Each trial may pause on the other's damage.");
            }
        }
        if (!around.cluster()
                .only("")
                .lacking(List.of(Permission.write("key", ClaimApi.PREFIX + "rotations/")))
                .isEmpty()) {
            findings.warn("Colleagues cannot be told of this rotation: Keyturn's token lacks key:write on "
                    + ClaimApi.PREFIX + ".");
        }
    }
}
