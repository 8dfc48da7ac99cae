package dev.keyturn.token.trial;

import static java.util.Objects.requireNonNull;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.consul.client.Permission;
import dev.keyturn.consul.config.AgentSlot;
import dev.keyturn.consul.service.Registrations;
import dev.keyturn.consul.service.StoredRegistration;
import dev.keyturn.token.holder.AgentHolder;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.holder.ServicesHolder;
import dev.keyturn.token.inventory.TokenUses;
import dev.keyturn.token.journal.Delivery;
import dev.keyturn.token.journal.RotationRun;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Holds a token with grants of its own against what its holders are known to need, once it exists and before any of them gets it. */
public record NeededRights(RotationRun run) {
    /** Throws the reason to pause. */
    public void require() {
        Map<Permission, String> needs = new LinkedHashMap<>();
        for (Delivery delivery : run.now().deliveries()) {
            if (delivery.holder() instanceof AgentHolder agent) {
                ofSlot(agent.slot(), run.cluster().label(requireNonNull(delivery.node())))
                        .forEach(right -> needs.putIfAbsent(right, agent.toString()));
            }
        }
        if (run.now().deliveries().stream().anyMatch(each -> each.holder() instanceof ServicesHolder)) {
            run.survey(List.of())
                    .find(run.outgoing().secret(), List.of())
                    .onDisks()
                    .forEach((node, uses) -> {
                        if (run.now().deliveries().stream()
                                .anyMatch(each -> each.holder().equals(Holder.services(node.name())))) {
                            ofRegistrations(node, uses)
                                    .forEach(right -> needs.putIfAbsent(
                                            right, Holder.services(node.name()).toString()));
                        }
                    });
        }
        Set<Permission> allowed =
                run.cluster().acl().allowedOrAll(run.incoming().secret(), needs.keySet());
        needs.keySet().removeAll(allowed);
        if (!needs.isEmpty()) {
            throw new KeyturnException(
                    ErrorCode.TOKEN_LACKS_RIGHTS,
                    "the new token lacks "
                            + PlainText.few(
                                    needs.entrySet(), need -> need.getKey() + ", which " + need.getValue() + " needs"),
                    "roll back and choose other grants, or give it those rights and resume");
        }
    }

    /** Without a right, DNS gets empty answers and no error. So a slot that serves it keeps whatever the old token could read. */
    private List<Permission> ofSlot(AgentSlot slot, String node) {
        return switch (slot) {
            case AGENT -> List.of(Permission.write("node", node));
            case REPLICATION -> List.of(Permission.write("acl", ""));
            case DEFAULT, DNS ->
                run.now().hasOldToken()
                        ? List.copyOf(run.cluster()
                                .acl()
                                .allowedOrAll(
                                        run.outgoing().secret(),
                                        Stream.concat(
                                                        run.cluster().nodes().stream()
                                                                .map(each -> Permission.read("node", each.name())),
                                                        run.cluster().catalog().serviceNames().stream()
                                                                .map(name -> Permission.read("service", name)))
                                                .toList()))
                        : List.of();
            default -> List.of();
        };
    }

    private List<Permission> ofRegistrations(Node node, TokenUses uses) {
        Registrations registered = run.cluster().catalog().registrations(node.name());
        return Stream.concat(
                        StoredRegistration.rights(uses.stored(), node.name()).stream(),
                        uses.configured().values().stream()
                                .flatMap(List::stream)
                                .flatMap(each -> registered.find(each.id()).stream())
                                .flatMap(each -> each.rights(node.name()).stream()))
                .toList();
    }
}
