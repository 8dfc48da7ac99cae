package dev.keyturn.ui.holders;

import dev.keyturn.base.PlainText;
import dev.keyturn.cluster.saved.NodePattern;
import dev.keyturn.gossip.GossipPlan;
import dev.keyturn.procedure.model.Plan;
import dev.keyturn.procedure.model.Status;
import dev.keyturn.token.edit.EditPlan;
import dev.keyturn.token.holder.AgentHolder;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.inventory.ListedToken;
import dev.keyturn.token.journal.Delivery;
import dev.keyturn.token.journal.Rotation;
import dev.keyturn.token.journal.RotationOptions;
import dev.keyturn.token.plan.BatchPlan;
import dev.keyturn.token.plan.ResumePlan;
import dev.keyturn.token.plan.TokenPlan;
import dev.keyturn.ui.common.HolderPhrases;
import dev.keyturn.ui.common.Texts;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Names a holder without its syntax, and tokens by their titles. */
public final class HolderWords {
    private static final int MOST_PLACES = 4;

    private HolderWords() {}

    /** Returns what it is, and on which nodes. */
    public static String of(Holder holder) {
        return HolderPhrases.on(holder, what(holder, holder.argument()));
    }

    /** Returns the holders of which a plan's messages may speak. */
    public static List<Holder> knownTo(Plan plan) {
        List<Holder> holders = new ArrayList<>();
        plan.blockers().forEach(blocker -> blocker.holders().forEach(each -> holders.add(Holder.parse(each))));
        if (plan instanceof TokenPlan made) {
            holders.addAll(namedIn(made.deliveries(), made.terms()));
        } else if (plan instanceof ResumePlan made) {
            holders.addAll(namedIn(made.deliveries(), made.terms()));
            holders.addAll(made.undecided());
        } else if (plan instanceof BatchPlan batch) {
            Optional.ofNullable(batch.request().holders()).ifPresent(holders::addAll);
            batch.plans().forEach(each -> holders.addAll(knownTo(each)));
        } else if (plan instanceof EditPlan edit) {
            Stream.of(
                            edit.request().added(),
                            edit.request().removed(),
                            edit.request().madePrivate())
                    .forEach(holders::addAll);
        } else if (plan instanceof GossipPlan gossip) {
            holders.addAll(gossip.request().holders());
        }
        return holders;
    }

    private static List<Holder> namedIn(List<Delivery> deliveries, RotationOptions terms) {
        return Stream.of(
                        deliveries.stream().map(Delivery::holder).toList(),
                        terms.holders(),
                        terms.dismissed(),
                        terms.oldNote().holders())
                .flatMap(List::stream)
                .toList();
    }
    /** Returns the holders of which a procedure's messages may speak. */
    public static List<Holder> knownTo(Status status) {
        List<Holder> holders = new ArrayList<>();
        for (Status source :
                Stream.concat(Stream.of(status), status.members().stream()).toList()) {
            Optional.ofNullable(source.pause()).ifPresent(pause -> holders.addAll(pause.missed()));
            if (source.journal() instanceof Rotation rotation) {
                holders.addAll(namedIn(rotation.deliveries(), rotation.terms()));
            }
        }
        return holders;
    }

    /** A place that several nodes have is named once. */
    public static String ofDeliveries(List<Delivery> deliveries) {
        Map<Holder, List<NodePattern>> places = new LinkedHashMap<>();
        deliveries.forEach(each -> places.computeIfAbsent(each.holder().withNodes(List.of()), any -> new ArrayList<>())
                .addAll(each.holder().nodes()));
        return places.isEmpty()
                ? Texts.get("picture.none")
                : places.entrySet().stream()
                                .limit(MOST_PLACES)
                                .map(each -> of(each.getKey().withNodes(each.getValue())))
                                .collect(Collectors.joining("; "))
                        + (places.size() > MOST_PLACES
                                ? " " + Texts.get("item.more", places.size() - MOST_PLACES)
                                : "");
    }

    public static String ofTokens(List<ListedToken> tokens) {
        return Texts.few(tokens, each -> Texts.heading(each.token().title()));
    }

    static String what(Holder holder, String argument) {
        return PlainText.line(Texts.get(
                        "picture.kind." + holder.kind().word(),
                        holder instanceof AgentHolder ? argument.replace('_', ' ') : argument)
                .strip());
    }
}
