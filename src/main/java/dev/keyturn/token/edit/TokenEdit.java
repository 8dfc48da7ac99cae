package dev.keyturn.token.edit;

import dev.keyturn.base.PlainText;
import dev.keyturn.cluster.live.ClusterIdentity;
import dev.keyturn.consul.acl.AclToken;
import dev.keyturn.consul.acl.Grant;
import dev.keyturn.procedure.Journals;
import dev.keyturn.procedure.model.Journal;
import dev.keyturn.procedure.model.Pause;
import dev.keyturn.store.Table;
import dev.keyturn.store.Transaction;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.journal.Delivery;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The journal of an edit. It has no secret.
 *
 * @param done when it reached its end going forward
 */
public record TokenEdit(
        String id,
        String cluster,
        Instant started,
        Changes changes,
        @Nullable Instant done,
        boolean reverse,
        boolean finished,
        @Nullable Pause pause)
        implements Journal<TokenEdit> {
    public static final Table<TokenEdit> TABLE = new Table<>("edit-journals", TokenEdit.class);

    /** A text as it was, and as it is to be. */
    public record Text(String before, String after) {
        boolean changes() {
            return !before.equals(after);
        }

        /** Returns what it is to be, given what it is now. A rollback leaves alone what somebody has changed again. */
        String next(String now, boolean reverse) {
            return !changes() || (reverse && !now.equals(after)) ? now : reverse ? before : after;
        }
    }

    /**
     * What an edit changes.
     *
     * @param token as it was before
     * @param datacenter of a local token in another than the one at the cluster's address
     * @param madePrivate one file each
     */
    public record Changes(
            ClusterIdentity identity,
            AclToken token,
            @Nullable String datacenter,
            Text description,
            Text owner,
            List<Holder> added,
            List<Holder> removed,
            List<Grant> removedGrants,
            List<Delivery> madePrivate,
            List<AnonymousPolicy> policies) {
        /** Returns each change as a sentence. */
        List<String> inWords() {
            List<String> words = new ArrayList<>();
            if (description.changes()) {
                words.add("Change its description in Consul from '" + description.before + "' to '" + description.after
                        + "'.");
            }
            removedGrants.forEach(
                    grant -> words.add("Take " + grant.kind().words() + " " + grant.name() + " from it."));
            madePrivate.forEach(file -> words.add("Take from other users the right to read " + file.holder() + "."));
            policies.forEach(
                    policy -> words.add("Give it the policy " + policy.name() + ", which " + policy.effect() + "."));
            if (owner.changes()) {
                words.add(owner.after.isEmpty() ? "Forget its owner." : "Remember " + owner.after + " as its owner.");
            }
            added.forEach(holder -> words.add("Remember " + holder + " as its holder."));
            removed.forEach(holder -> words.add("Forget " + holder + " as its holder. The secret stays there."));
            return words;
        }
    }

    @Override
    public String title() {
        return "Edit of '" + PlainText.shorten(changes.token.title(), 60) + "'";
    }

    @Override
    public boolean isFinished() {
        return finished;
    }

    @Override
    public TokenEdit at(Position position, Instant now) {
        return new TokenEdit(
                id,
                cluster,
                started,
                changes,
                position.finished() && !position.reverse() ? now : done,
                position.reverse(),
                position.finished(),
                position.pause());
    }

    public static void removeCluster(Transaction draft, String cluster) {
        draft.all(TABLE).stream()
                .filter(each -> each.cluster.equals(cluster))
                .forEach(each -> Journals.remove(draft, TABLE, each.id));
    }
}
