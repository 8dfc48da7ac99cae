package dev.keyturn.token.edit;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Secret;
import dev.keyturn.consul.acl.Grant;
import dev.keyturn.consul.acl.TokenWithSecret;
import dev.keyturn.consul.client.Permission;
import dev.keyturn.token.delivery.Places;
import dev.keyturn.token.delivery.PlanFindings;
import dev.keyturn.token.holder.FileHolder;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.holder.SecretContent;
import dev.keyturn.token.inventory.ListedToken;
import dev.keyturn.token.inventory.TokenMark;
import dev.keyturn.token.journal.Delivery;
import dev.keyturn.token.journal.RotationContext;
import dev.keyturn.token.plan.HolderChecks;
import dev.keyturn.token.plan.TokenChecks;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Checks an edit against the token and its holders. */
public final class EditPlanner {
    private final RotationContext around;
    private final ListedToken listed;
    private final TokenWithSecret token;
    private final PlanFindings findings = new PlanFindings();

    private EditPlanner(RotationContext around, ListedToken listed) {
        this.around = around.of(listed.token(), listed.datacenter());
        this.listed = listed;
        this.token = listed.whole(around.cluster());
    }

    public static EditPlan plan(RotationContext around, EditRequest request) {
        return new EditPlanner(around, around.tokens().choose(request.token())).plan(request);
    }

    private EditPlan plan(EditRequest request) {
        String description = token.token().description();
        String owner = listed.note().owner();
        TokenEdit.Changes changes = new TokenEdit.Changes(
                around.cluster().identity(),
                token.token(),
                listed.datacenter(),
                new TokenEdit.Text(
                        description,
                        request.description() == null
                                ? description
                                : request.description().strip()),
                new TokenEdit.Text(
                        owner, request.owner() == null ? owner : request.owner().strip()),
                added(request.added()),
                removed(request.removed()),
                removedGrants(request.removedGrants()),
                madePrivate(request.madePrivate()),
                policies(request));
        if (Stream.of(changes.description().after(), changes.owner().after())
                .anyMatch(text -> SecretContent.isUuid(token.secret())
                        && text.contains(token.secret().reveal()))) {
            throw new BadInputException("that text spells out the token's secret", "leave the secret out");
        }
        if (changes.description().changes()
                || !changes.removedGrants().isEmpty()
                || !changes.policies().isEmpty()) {
            checkWrite();
        }
        around.records()
                .unfinishedInvolving(token.accessor())
                .map(TokenChecks::alreadyRotating)
                .ifPresent(findings::add);
        if (changes.inWords().isEmpty()) {
            findings.warn("The token is like that already, so there is nothing to change.");
        }
        return new EditPlan(
                around.cluster().name(),
                request,
                changes,
                List.copyOf(findings.blockers),
                List.copyOf(findings.warnings));
    }

    private void checkWrite() {
        if (token.secret().isEmpty() || !around.cluster().may(Permission.write("acl", ""))) {
            findings.add(TokenChecks.NO_ACL_WRITE);
        }
        if (token.token().isLegacy()) {
            findings.block(
                    ErrorCode.LEGACY_TOKEN,
                    "this is a legacy token, which loses its rules when it is written",
                    "move it to policies first");
        }
        if (listed.is(TokenMark.RETIRED)) {
            findings.block(
                    ErrorCode.RETIRED_TOKEN,
                    "its description is all that marks it as a retired initial management token",
                    "leave that as it is");
        }
        if (listed.is(TokenMark.VAULT)) {
            findings.warn(
                    "Its description is all that shows that Vault issued it. With another, Keyturn would offer to rotate it.");
        }
        TokenChecks.checkColleagues(around, token.accessor(), findings);
    }

    private List<Holder> added(List<Holder> holders) {
        List<Holder> fresh = holders.stream()
                .distinct()
                .filter(holder -> !listed.holders().contains(holder) && !holder.equals(Holder.KEYTURN))
                .toList();
        List<Delivery> places = new HolderChecks(around).expand(fresh, token, Secret.of(""), findings);
        if (!token.secret().isEmpty()) {
            new Places(around)
                    .without(token.secret(), places)
                    .forEach(holder -> findings.block(
                            ErrorCode.HOLDER_LACKS_SECRET,
                            holder + " does not have this token",
                            "check its name, or deliver the token there, which remembers it too"));
        }
        return fresh;
    }

    private List<Holder> removed(List<Holder> holders) {
        List<Holder> remembered = listed.note().holders();
        return holders.stream()
                .map(holder -> remembered.stream()
                        .filter(each -> each.covers(holder, null))
                        .findFirst()
                        .orElseThrow(() -> new BadInputException(
                                holder + " is not remembered for this token",
                                remembered.isEmpty()
                                        ? "it has no remembered holder"
                                        : "these are: " + Holder.few(remembered))))
                .distinct()
                .toList();
    }

    /** Any other token gets fewer grants by a rotation, which can be tried and taken back. */
    private List<Grant> removedGrants(List<String> labels) {
        if (labels.isEmpty()) {
            return List.of();
        }
        if (!listed.is(TokenMark.ANONYMOUS)) {
            throw new BadInputException(
                    "only the anonymous token loses grants by an edit",
                    "rotate this one, and name the grants of its replacement (--policy NAME)");
        }
        findings.warn(
                AnonymousPolicy.isDefaultAllow(around.cluster())
                        ? "The default policy allows, so requests with no token gain whatever those grants have denied them."
                        : "Requests with no token lose those rights at once, DNS queries too where an agent has no default token. Nothing is watched.");
        List<Grant> grants = token.token().grants();
        return labels.stream()
                .map(label -> grants.stream()
                        .filter(grant -> grant.label().equals(label.strip()))
                        .findFirst()
                        .orElseThrow(() -> new BadInputException(
                                "the token has no grant '" + label + "'",
                                grants.isEmpty() ? "it has none" : "it has " + PlainText.few(grants, Grant::label))))
                .distinct()
                .toList();
    }

    /** Returns those that the token has yet to get. */
    private List<AnonymousPolicy> policies(EditRequest request) {
        List<AnonymousPolicy> wanted = new ArrayList<>(request.hiddenKeys().stream()
                .distinct()
                .map(AnonymousPolicy::hiding)
                .toList());
        if ((request.readOnly() || !wanted.isEmpty()) && !listed.is(TokenMark.ANONYMOUS)) {
            throw new BadInputException(
                    "only the anonymous token loses rights by an edit",
                    "rotate this one, and name the grants of its replacement (--policy NAME)");
        }
        if (!wanted.isEmpty()) {
            findings.warn("A program that reads such a key without a token is refused at once. Nothing is watched.");
        }
        if (request.readOnly()) {
            if (!AnonymousPolicy.isDefaultAllow(around.cluster())) {
                throw new BadInputException(
                        "the default policy denies, so that policy would let anyone read everything",
                        "take the grants that write from the anonymous token instead (--remove-grant GRANT)");
            }
            wanted.add(AnonymousPolicy.READ_ONLY);
        }
        wanted.forEach(policy -> policy.find(around.cluster().only("").acl()));
        wanted.removeIf(policy -> token.token().grants().stream().anyMatch(policy::is));
        if (wanted.contains(AnonymousPolicy.READ_ONLY)) {
            AnonymousWriters.check(around, findings);
        }
        return wanted;
    }

    private List<Delivery> madePrivate(List<Holder> files) {
        files.stream()
                .filter(holder -> !(holder instanceof FileHolder))
                .findFirst()
                .ifPresent(holder -> {
                    throw new BadInputException(holder + " is no file", "write file:PATH or file@NODES:PATH");
                });
        return new HolderChecks(around)
                .expand(files, token, Secret.of(""), findings).stream()
                        .filter(file -> new SharedFile(around.cluster(), file, token.secret()).check(findings))
                        .toList();
    }
}
