package dev.keyturn.token.rotation;

import dev.keyturn.base.Secret;
import dev.keyturn.procedure.model.ProgressListener;
import dev.keyturn.token.inventory.ListedToken;
import dev.keyturn.token.inventory.TokenList;
import dev.keyturn.token.inventory.TokenMark;
import dev.keyturn.token.journal.Rotation;
import java.time.Instant;

/** Finds and revokes leaked tokens, and looks for what their holder may have left behind. */
public record Revocations(Rotations rotations) {

    public Leak find(String cluster, String token) {
        return rotations.asking(cluster, around -> new LeakSearch(around).byName(token));
    }

    public Leak find(String cluster, Secret secret) {
        return rotations.asking(cluster, around -> new LeakSearch(around).bySecret(secret));
    }

    /** Bars a secret that no token has, since a colleague's journal may still have it. */
    public void bar(String cluster, Secret secret) {
        rotations.asking(cluster, around -> {
            new Revocation(around).bar(secret);
            return secret;
        });
    }

    /** Kills it, and does nothing that could wait. Call {@link #findHolders} next. */
    public Rotation revoke(Leak leak, ProgressListener listener) {
        return rotations.asking(leak.cluster(), around -> {
            Revocation revocation = new Revocation(around);
            return rotations.alone(
                    around,
                    revocation.record(rotations.procedures.freeIds().get(), leak),
                    listener,
                    run -> revocation.carryOut(run, leak));
        });
    }

    /** Resuming the record that it returns makes the successor, and serves the holders. */
    public Rotation findHolders(Rotation revocation, ProgressListener listener) {
        return revocation.isFinished()
                ? revocation
                : rotations.asking(
                        revocation.cluster(),
                        around -> rotations.alone(around, revocation, listener, Revocation::findHolders));
    }

    /** Returns why this workstation made that token, in words; empty if it did not. */
    public String originOf(ListedToken token) {
        String accessor = token.accessor();
        return rotations.records().all().stream()
                .filter(each -> (each.issued() && each.successor().accessor().equals(accessor))
                        || (each.old().accessor().equals(accessor)
                                && token.note().born() != null))
                .map(each -> "Keyturn, in rotation " + each.id())
                .findFirst()
                .orElse("");
    }

    /** Lists the newer tokens of every datacenter that answers, but for the successor. Any of them may be the intruder's. */
    public TokenList createdSince(Rotation revocation, Instant since) {
        return rotations.asking(revocation.cluster(), around -> {
            TokenList list = around.tokens();
            return new TokenList(
                    list.all().stream()
                            .filter(each -> !revocation.involves(each.accessor())
                                    && !each.is(TokenMark.ANONYMOUS)
                                    && each.token()
                                            .created()
                                            .filter(time -> !time.isBefore(since))
                                            .isPresent())
                            .toList(),
                    list.unchecked());
        });
    }
}
