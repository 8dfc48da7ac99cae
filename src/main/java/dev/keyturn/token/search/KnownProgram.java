package dev.keyturn.token.search;

import dev.keyturn.base.Worded;
import dev.keyturn.consul.config.AgentConfig;
import dev.keyturn.consul.service.Esm;
import dev.keyturn.host.TokenTraces;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** The programs that commonly have a Consul token, with the places where they keep it and what a restart costs. */
enum KnownProgram implements Worded {
    NOMAD(
            "A server may hold an election, and a client takes no work meanwhile. Running tasks go on",
            "/etc/nomad.d /etc/nomad"),
    VAULT(
            "Vault may come back sealed, and a standby takes over if there is one",
            "/etc/vault.d /etc/vault /etc/vault-agent.d"),
    PATRONI(
            "Patroni stops its PostgreSQL, and a primary fails over",
            "/etc/patroni /etc/patroni.yml /etc/patroni.yaml"),
    PROMETHEUS("Prometheus neither scrapes nor alerts until it has replayed its log", "/etc/prometheus"),
    TRAEFIK("Traefik takes no traffic meanwhile, and no other instance is known to be passing", "/etc/traefik"),
    ENVCONSUL("The program that it runs is restarted with it", "/etc/envconsul.d /etc/envconsul /etc/envconsul.hcl"),
    CONSUL_TEMPLATE(
            "It renders its templates again, and runs their commands and its program anew",
            "/etc/consul-template.d /etc/consul-template /etc/consul-template.hcl"),
    CONSUL_ESM("", Esm.USUAL_PLACE);

    static final String UNKNOWN_COST = "Keyturn does not know what a restart of it costs";

    /** Any program may get its token from these. */
    private static final List<String> SHARED_PLACES = List.of(
            AgentConfig.USUAL_PLACE,
            "/etc/systemd/system",
            "/usr/lib/systemd/system",
            "/lib/systemd/system",
            "/etc/default",
            "/etc/sysconfig",
            "/etc/environment");

    private final String cost;
    private final String places;

    KnownProgram(String cost, String places) {
        this.cost = cost;
        this.places = places;
    }

    static List<String> usualPlaces() {
        return Stream.concat(Stream.of(values()).flatMap(KnownProgram::places), SHARED_PLACES.stream())
                .toList();
    }

    /** A script runs under its interpreter's name, so for one of those the unit tells. */
    static Optional<KnownProgram> of(TokenTraces.TracedProcess process) {
        return Worded.find(
                values(),
                process.program().startsWith("python") ? process.unit().replaceFirst("@.*", "") : process.program());
    }

    Stream<String> places() {
        return Stream.of(places.split(" "));
    }

    /**
     * Returns what a restart may cost, or the empty text where it is known to be harmless.
     *
     * @param alone nothing else runs in its unit, and it is not told to run anything
     * @param hasPeer tells whether an instance on another node is passing
     */
    String cost(boolean alone, BooleanSupplier hasPeer) {
        return (this == CONSUL_TEMPLATE && alone) || (this == TRAEFIK && alone && hasPeer.getAsBoolean()) ? "" : cost;
    }
}
