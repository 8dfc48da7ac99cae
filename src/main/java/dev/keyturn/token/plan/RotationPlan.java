package dev.keyturn.token.plan;

import static java.util.stream.Collectors.joining;

import dev.keyturn.base.Blocker;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.PlainText;
import dev.keyturn.consul.acl.AclToken;
import dev.keyturn.consul.acl.TokenWithSecret;
import dev.keyturn.procedure.model.CommandText;
import dev.keyturn.token.holder.CommandHolder;
import dev.keyturn.token.journal.Delivery;
import dev.keyturn.token.journal.Purpose;
import dev.keyturn.token.journal.Rotation;
import dev.keyturn.token.journal.RotationOptions;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * What a rotation or a retirement would change, and what stands in its way. Making one changes nothing.
 *
 * @param reloaded the agents that it reloads
 * @param overriding the agents that will keep the token from their API, whatever their configuration says
 */
public record RotationPlan(
        String cluster,
        RotationRequest request,
        TokenWithSecret old,
        RotationOptions terms,
        List<Delivery> deliveries,
        List<Step> steps,
        Set<String> reloaded,
        Set<String> overriding,
        List<Blocker> blockers,
        List<String> otherWarnings,
        Duration trialLength)
        implements TokenPlan {
    @Override
    public Rotation begin(String id, Instant now) {
        return Rotation.begin(id, cluster, terms, old, deliveries, now);
    }

    @Override
    public AclToken subject() {
        return old.token();
    }

    @Override
    public String summary() {
        return TokenPlan.summary(deliveries, trialLength) + PlanSteps.afterGrace(terms.grace());
    }

    @Override
    public RotationPlan accepting(Set<ErrorCode> codes) {
        RotationOptions next = terms.accepting(codes);
        return new RotationPlan(
                cluster,
                request.accepting(codes),
                old,
                next,
                deliveries,
                steps,
                reloaded,
                overriding,
                blockers,
                otherWarnings,
                trialLength);
    }

    @Override
    public List<String> warnings() {
        return warningsNaming(PlainText.few(overriding));
    }

    /** Returns the warnings with these words for the overriding agents, so that a batch can give that one once. */
    List<String> warningsNaming(String agents) {
        List<String> all = new ArrayList<>(otherWarnings);
        if (!overriding.isEmpty()) {
            all.add("From now on the token that is set through the API overrides the one in the config file of "
                    + agents + ", also if a playbook changes that.");
        }
        return all;
    }

    @Override
    public List<String> heading() {
        String description = old.token().description();
        return List.of("Plan for " + old.accessor() + (description.isEmpty() ? "" : " (" + description + ")") + " on "
                + cluster);
    }

    String holdersInWords() {
        return deliveries.isEmpty()
                ? "no holder"
                : deliveries.stream().map(each -> each.holder().toString()).collect(joining(", "));
    }

    @Override
    public String asCommand() {
        CommandText text = new CommandText("token", terms.purpose().verb, old.accessor(), "--cluster", cluster)
                .option("--to", terms.holders())
                .flag("--no-holders", terms.holders().isEmpty() && terms.purpose() == Purpose.ROTATION)
                .words(request.grants().asOptions())
                .option("--grace", terms.grace())
                .option("--trial", terms.trial())
                .accepting(terms.accepted())
                .flag("--initial-management=" + request.initialManagement(), request.initialManagement() != null);
        String folder = terms.holders().stream()
                .map(holder -> holder instanceof CommandHolder command ? command.folder() : "")
                .filter(each -> !each.isEmpty())
                .findFirst()
                .map(each -> "cd " + PlainText.shellWord(each) + " && ")
                .orElse("");
        return folder + text;
    }
}
