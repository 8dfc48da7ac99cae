package dev.keyturn.token.edit;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.cluster.live.ClusterIdentity;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.consul.acl.AclApi;
import dev.keyturn.consul.acl.AclToken;
import dev.keyturn.consul.acl.Grant;
import dev.keyturn.consul.acl.TokenWithSecret;
import dev.keyturn.procedure.Change;
import dev.keyturn.procedure.Execution;
import dev.keyturn.procedure.Steps;
import dev.keyturn.procedure.model.Resumption;
import dev.keyturn.token.inventory.TokenMark;
import dev.keyturn.token.inventory.TokenNote;
import dev.keyturn.token.inventory.TokenNotes;
import dev.keyturn.token.journal.RotationContext;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Makes an edit's changes, or takes them back. */
record EditSteps(RotationContext around, Execution<TokenEdit> execution) implements Steps<TokenEdit> {
    @Override
    public void requireSameCluster() {
        ClusterIdentity found = around.cluster().identity();
        if (!found.equals(changes().identity())) {
            throw new KeyturnException(
                    ErrorCode.OTHER_CLUSTER,
                    "edit " + execution.journal().id() + " belongs to "
                            + changes().identity() + ", but this connection leads to " + found,
                    "forget it");
        }
    }

    @Override
    public Change<TokenEdit> turnBack(Resumption resumption) {
        if (cluster().acl().token(changes().token().accessor()).isEmpty()) {
            throw new KeyturnException(
                    ErrorCode.ROLLBACK_IMPOSSIBLE,
                    "edit " + execution.journal().id() + " cannot be rolled back: the token no longer exists",
                    "edit its replacement, if it has one");
        }
        return Change.none();
    }

    @Override
    public boolean run() {
        TokenEdit edit = execution.journal();
        TokenEdit.Changes changes = edit.changes();
        TokenWithSecret live = cluster()
                .acl()
                .token(changes.token().accessor())
                .orElseThrow(() ->
                        new KeyturnException(ErrorCode.TOKEN_GONE, "the token no longer exists", "forget this edit"));
        // Keyturn may know the initial management token by nothing but its description.
        boolean initial = changes.description().changes() && TokenMark.isDescribedAsInitial(changes.token());
        write(live, withPolicies(wanted(live.token(), edit.reverse()), edit.reverse()));
        changes.madePrivate()
                .forEach(file -> new SharedFile(cluster(), file, live.secret())
                        .setReadable(edit.reverse(), around.pace().patience()));
        execution.finish(Change.<TokenEdit>none()
                .with(draft -> TokenNotes.change(draft, edit.cluster(), live.accessor(), note -> {
                    TokenNote next = edit.reverse()
                            ? note.changing(changes.removed(), changes.added())
                            : note.changing(changes.added(), changes.removed());
                    return (initial && note.initialManagement() == null ? next.withInitialManagement(true) : next)
                            .withOwner(changes.owner().next(note.owner(), edit.reverse()));
                })));
        return true;
    }

    @Override
    public void close() {
        around.cluster().close();
    }

    private AclToken wanted(AclToken live, boolean reverse) {
        List<Grant> removed = changes().removedGrants();
        String description = changes().description().next(live.description(), reverse);
        if (removed.isEmpty()) {
            return live.withDescription(description);
        }
        List<Grant> kept = live.grants().stream()
                .filter(grant -> removed.stream().noneMatch(grant::isSame))
                .toList();
        // The journalled token has the removed grants whole.
        return (reverse ? changes().token() : live)
                .withDescription(description)
                .withGrants(
                        reverse ? Stream.concat(kept.stream(), removed.stream()).toList() : kept,
                        changes().identity().datacenter());
    }

    private AclToken withPolicies(AclToken token, boolean reverse) {
        List<Grant> grants = new ArrayList<>(token.grants());
        for (AnonymousPolicy policy : changes().policies()) {
            grants.removeIf(policy::is);
            if (!reverse) {
                grants.add(policy.create(cluster(), around.pace().patience()));
            }
        }
        return changes().policies().isEmpty()
                ? token
                : token.withGrants(grants, changes().identity().datacenter());
    }

    private void write(TokenWithSecret live, AclToken wanted) {
        if (wanted.differences(live.token()).isEmpty()) {
            return;
        }
        AclApi acl = cluster().acl();
        TokenWithSecret next = acl.withoutDeadLinks(new TokenWithSecret(wanted, live.secret()));
        acl.replace(next);
        // A secondary datacenter shows a global token's change only once it has replicated that.
        if (!execution
                .cancellation()
                .waitUntil(
                        around.pace().patience(),
                        () -> acl.token(live.accessor())
                                .filter(stored ->
                                        stored.token().differences(next.token()).isEmpty())
                                .isPresent())) {
            throw new KeyturnException(
                    ErrorCode.TOKEN_DIFFERS,
                    "Consul accepted the edit, but does not show it",
                    "check the servers' logs");
        }
    }

    private TokenEdit.Changes changes() {
        return execution.journal().changes();
    }

    private ConsulCluster cluster() {
        return around.cluster().scopeOf(changes().token(), changes().datacenter());
    }
}
