package dev.keyturn.ghost;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.cluster.disk.AgentDisk;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.consul.acl.TokenWithSecret;
import dev.keyturn.consul.config.AgentDataDir;
import dev.keyturn.consul.service.Registration;
import dev.keyturn.consul.service.StoredRegistration;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.inventory.TokenUses;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Registers a ghost again, from its stored definition, with a token that works. */
final class ReregisterRepair extends RepairAction {
    private final TokenWithSecret token;
    private final Reregistration move;

    ReregisterRepair(ConsulCluster whole, Repair.Request request, Duration patience) {
        super(whole, request, patience);
        this.token = cluster.acl().listed(requireNonNull(request.token()));
        if (token.secret().isEmpty()) {
            throw new KeyturnException(
                    ErrorCode.KEYTURN_LACKS_RIGHTS,
                    "Keyturn's token lacks acl:write, so it cannot read that token's secret",
                    "connect with a token whose policy has acl = \"write\"");
        }
        if (token.token().isTemporary()) {
            throw new BadInputException(
                    "Keyturn made that token for a short while and will delete it, which would leave a ghost again",
                    "choose the service's own token, or create one");
        }
        CatalogComparison main = main();
        if (isAgentMissing()) {
            throw new KeyturnException(
                    ErrorCode.AGENT_UNREACHABLE,
                    isOutOfReach() ? node + " cannot be reached" : "the agent of " + node + " is down",
                    isOutOfReach()
                            ? "'keyturn cluster check' shows why"
                            : "start it first; its disk still has the definition");
        }
        if (agent == null || main.onAgent() == null) {
            throw new KeyturnException(
                    ErrorCode.NO_DEFINITION,
                    "no agent has " + main.either().words() + " any more, so its definition is gone",
                    "remove it, and let its owner register it again");
        }
        AgentDisk disk = new AgentDisk(cluster, agent.node());
        AgentDataDir data = disk.data();
        DeadTokens tokens = new DeadTokens(cluster);
        DeadTokens.Fault fault =
                tokens.on(disk, agent.node(), agent, reason -> {}).get(main.id());
        if (fault != null && !fault.file().isEmpty()) {
            throw new KeyturnException(
                    ErrorCode.NO_DEFINITION,
                    main.either().words() + " comes from " + fault.file(),
                    "put a token that works into that file, then run 'consul reload'");
        }
        List<StoredRegistration> family = data.definitions().stream()
                .filter(each -> sides.stream().anyMatch(side -> side.id().equals(each.owner())))
                .toList();
        List<StoredRegistration> own =
                family.stream().filter(each -> each.owner().equals(main.id())).toList();
        if (own.stream().allMatch(StoredRegistration::isMaintenance)) {
            throw new KeyturnException(
                    ErrorCode.NO_DEFINITION,
                    "the data directory of " + node + " does not have "
                            + main.either().words() + ", so it comes from a configuration file",
                    "put a live token into that file, then run 'consul reload'");
        }
        // Parts that somebody else's working token registered stay that token's.
        Set<StoredRegistration> broken = tokens.faults(family, node, agent).keySet();
        Set<String> wanted = family.stream()
                .filter(each ->
                        broken.isEmpty() ? each.token().equals(own.get(0).token()) : broken.contains(each))
                .map(StoredRegistration::path)
                .collect(toSet());
        this.move = new Reregistration(cluster, agent, disk, each -> wanted.contains(each.path()), token.secret());
        move.requireRights("that token");
    }

    @Override
    List<String> steps() {
        return List.of(
                "Register " + PlainText.few(TokenUses.words(move.chosen())) + " again on " + node
                        + ", from the stored definitions, with the token "
                        + (token.token().description().isBlank()
                                ? token.accessor()
                                : "'" + token.token().description() + "'")
                        + ". Every check keeps its state.",
                "Wait until the catalog agrees with the agent"
                        + (move.canProve() ? ", and has followed a keyturn-probe marker that comes and goes." : "."),
                "Remember " + Holder.services(node) + " as a holder of that token.");
    }

    @Override
    List<String> warnings() {
        List<String> warnings = new ArrayList<>();
        if (token.token().isManagement()) {
            warnings.add("That is a management token, and the agent keeps it on its disk in plain text.");
        }
        if (registration().isEsm() || move.chosen().stream().anyMatch(StoredRegistration::isTtl)) {
            warnings.add(
                    "A process reports this service's status itself. If it still has the dead token, the service turns critical until you restart it with a live one.");
        }
        if (move.chosen().stream().anyMatch(StoredRegistration::aliasesAnotherNode)) {
            warnings.add(RemovalRepair.STALLS);
        }
        if (QuarantineRepair.holds(registration())) {
            warnings.add(
                    QuarantineRepair.holds(requireNonNull(main().onAgent()))
                            ? "Its quarantine lasts until you release it."
                            : "This ends its quarantine, which is only in the catalog.");
        }
        return warnings;
    }

    @Override
    String carryOut() {
        awaitAccepted(token.secret());
        if (!move.run(patience, Cancellation.never()).followed()) {
            throw new KeyturnException(
                    ErrorCode.REPAIR_UNPROVEN,
                    node + " took the registration but did not sync it",
                    "check its log, then repeat the repair");
        }
        // The agent goes on trying to remove these with the dead token.
        now().filter(each -> each.onAgent() != null && each.inCatalog() != null)
                .flatMap(each -> each.either().checks().stream()
                        .filter(check ->
                                requireNonNull(each.onAgent()).check(check.id()).isEmpty()))
                .forEach(check -> cluster.edits().deregisterCheck(node, check.id()));
        verify("what the agent has", () -> now().allMatch(CatalogComparison::agrees));
        return "The catalog follows the agent again, and shows "
                + words() + " as "
                + listed(id).map(Registration::status).orElse("deregistered") + ".";
    }

    private Stream<CatalogComparison> now() {
        return CatalogComparison.read(cluster, requireNonNull(agent)).stream()
                .filter(each ->
                        move.chosen().stream().anyMatch(part -> part.owner().equals(each.id())));
    }
}
