package dev.keyturn.gossip;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.keyturn.base.Blocker;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Result;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.live.ClusterIdentity;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.consul.agent.KeyringApi;
import dev.keyturn.consul.client.ConsulException;
import dev.keyturn.gossip.GossipRotation.Step;
import dev.keyturn.net.FanOut;
import dev.keyturn.procedure.Change;
import dev.keyturn.procedure.Claims;
import dev.keyturn.procedure.Execution;
import dev.keyturn.procedure.Steps;
import dev.keyturn.procedure.model.Resumption;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.journal.RotationContext;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Installs, uses and removes gossip keys, and sees each step on every member before it takes the next. Every drive begins with
 * the first, since a node may have joined or restarted meanwhile.
 */
record GossipSteps(RotationContext around, Execution<GossipRotation> execution) implements Steps<GossipRotation> {
    @Override
    public void requireSameCluster() {
        ClusterIdentity found = around.cluster().identity();
        if (!found.equals(now().identity())) {
            throw new KeyturnException(
                    ErrorCode.OTHER_CLUSTER,
                    "rotation " + now().id() + " belongs to " + now().identity() + ", but this connection leads to "
                            + found,
                    "point it at that cluster again, or forget the rotation");
        }
    }

    @Override
    public Optional<Claims.Request> claim() {
        return Optional.of(new Claims.Request(around.cluster(), List.of(Claims.GOSSIP_KEY), false));
    }

    @Override
    public Change<GossipRotation> resume(Resumption resumption) {
        GossipRequest request = now().request().amended(resumption);
        FanOut.forEach(
                KeyPlace.of(around, resumption.added(), around.cluster().members()),
                place -> place.check(now().replaceable()));
        return Change.of(rotation -> rotation.with(request, rotation.keys())
                .with(
                        rotation.step(),
                        rotation.served().stream()
                                .filter(each -> each.result() != Result.FAILED)
                                .toList()));
    }

    @Override
    public Change<GossipRotation> turnBack(Resumption resumption) {
        // After its end, somebody may have moved the cluster to yet another key.
        if (now().isFinished() && !Keyrings.read(around.cluster()).keys().equals(List.of(now().incoming()))) {
            throw new KeyturnException(
                    ErrorCode.ROLLBACK_IMPOSSIBLE,
                    "rotation " + now().id() + " cannot be rolled back: the gossip keys have changed since",
                    "start another");
        }
        boolean handedOut = now().step().compareTo(Step.FILES) >= 0;
        GossipRequest asked = now().request().amended(resumption);
        GossipRequest request = handedOut ? asked : new GossipRequest(List.of(), asked.without(), asked.accepted());
        return Change.of(rotation -> rotation.with(request, rotation.keys()).with(Step.INSTALL, List.of()));
    }

    @Override
    public boolean run() {
        Secret key = now().incoming();
        String which = now().reverse() ? "old" : "new";
        take(
                Step.INSTALL,
                "Installing the " + which + " key.",
                keyring -> keyring.install(key),
                pool -> pool.allHave(key));
        take(
                Step.USE,
                "Having every member send with the " + which + " key.",
                keyring -> keyring.use(key),
                pool -> pool.allHave(key)
                        && (pool.primaries().isEmpty() || pool.mayUse().equals(Set.of(key))));
        serve(begin(Step.FILES, "Putting the " + which + " key into the configurations."));
        // A member refuses to remove the key that it sends with, which proves the second step where Consul does not
        // report it.
        take(
                Step.REMOVE,
                "Removing the other key.",
                keyring -> now().outgoing().forEach(keyring::remove),
                pool -> pool.allHave(key) && Collections.disjoint(pool.keys().keySet(), now().outgoing()));
        return true;
    }

    @Override
    public void close() {
        around.cluster().close();
    }

    /** Returns the members, once all of them are there. */
    private List<Node> begin(Step step, String activity) {
        execution.cancellation().check();
        List<Node> members = around.cluster().members();
        new GossipChecks(around.cluster(), now().request())
                .ofMembers(members).stream().findFirst().ifPresent(blocker -> {
                    throw blocker.asFailure();
                });
        if (step.compareTo(now().step()) > 0) {
            execution.commit(Change.of(rotation -> rotation.with(step, rotation.served())));
        }
        execution.doing(activity);
        return members;
    }

    /** A member that has just died fails each call until the others have noticed, and then pauses the step by its name. */
    private void take(Step step, String activity, Consumer<KeyringApi> change, Predicate<KeyringApi.Pool> proof) {
        AtomicReference<String> lack = new AtomicReference<>("");
        boolean proven = execution.cancellation().waitUntil(around.pace().patience(), () -> {
            begin(step, activity);
            try {
                KeyringApi keyring = Keyrings.serverOf(around.cluster()).keyring();
                change.accept(keyring);
                lack.set(lackIn(keyring.pools(), proof));
            } catch (ConsulException e) {
                if (!e.isPassing() && !e.says("nodes reported failure")) {
                    throw e;
                }
                lack.set(e.getMessage());
            }
            return requireNonNull(lack.get()).isEmpty();
        });
        if (!proven) {
            throw new KeyturnException(
                    ErrorCode.UNPROVEN,
                    "not every member has taken the step: " + lack.get(),
                    "'keyturn gossip list' shows who has which key; resume once all answer");
        }
        // One that died during the step was not asked.
        begin(step, activity);
    }

    private String lackIn(List<KeyringApi.Pool> pools, Predicate<KeyringApi.Pool> proof) {
        Stream<String> absent = around.cluster().datacenters().stream()
                .filter(name -> pools.stream()
                        .noneMatch(pool -> !pool.wan() && pool.datacenter().equals(name)))
                .map(name -> name + " did not answer");
        return Stream.concat(
                        absent,
                        pools.stream().filter(proof.negate()).map(pool -> "some in " + pool.name() + " have not"))
                .collect(joining(", "));
    }

    private void serve(List<Node> members) {
        List<KeyConfiguration> configurations = KeyConfiguration.read(around.cluster(), members);
        if (!now().reverse()) {
            Blocker.requireAccepted(
                    new GossipChecks(around.cluster(), now().request())
                            .ofConfigurations(configurations).stream().toList(),
                    now().request().accepted());
        }
        GossipRotation.Secrets secrets = now().secrets();
        List<Secret> configured = Stream.concat(
                        secrets.configured().stream(), configurations.stream().map(KeyConfiguration::key))
                .filter(key -> !key.isEmpty())
                .distinct()
                .toList();
        execution.commit(Change.of(rotation -> rotation.with(
                rotation.request(), new GossipRotation.Secrets(secrets.old(), secrets.next(), configured))));
        List<KeyPlace> named = KeyPlace.of(around, now().request().holders(), members);
        // A store or a command on this workstation comes first, since it may be what fills the nodes' files.
        named.stream().filter(place -> place.node() == null).forEach(this::deliver);
        FanOut.forEach(configurations, each -> {
            each.files().stream()
                    .filter(path -> each.obstacle().isEmpty())
                    .forEach(path -> deliver(
                            new KeyPlace(around, Holder.on(each.node().name(), Holder.Kind.FILE, path), each.node())));
        });
        named.stream().filter(place -> place.node() != null).forEach(this::deliver);
        for (KeyConfiguration each : configurations) {
            String holder = "agent@" + each.node().name();
            // A holder may have seen to what Keyturn could not write, which only another reading shows.
            boolean kept = !each.obstacle().isEmpty()
                    && !KeyConfiguration.read(around.cluster(), each.node())
                            .key()
                            .equals(now().incoming());
            execution.record(rotation -> kept
                    ? rotation.with(new GossipRotation.Served(holder, Result.PENDING, each.obstacle()))
                    : rotation.with(
                            rotation.step(),
                            rotation.served().stream()
                                    .filter(place -> !place.holder().equals(holder))
                                    .toList()));
        }
    }

    private void deliver(KeyPlace place) {
        String holder = place.holder().toString();
        // A command is not run again for the same key.
        if (now().served().stream()
                .noneMatch(each -> each.holder().equals(holder) && each.result() == Result.DELIVERED)) {
            try {
                Result result = place.deliver(now().replaceable(), now().incoming());
                execution.record(rotation -> rotation.with(new GossipRotation.Served(
                        holder,
                        result,
                        result == Result.PROVEN ? "it has the key" : "the command took the key and exited with 0")));
            } catch (KeyturnException e) {
                execution.record(
                        rotation -> rotation.with(new GossipRotation.Served(holder, Result.FAILED, e.getMessage())));
                throw e;
            }
        }
    }

    private GossipRotation now() {
        return execution.journal();
    }
}
