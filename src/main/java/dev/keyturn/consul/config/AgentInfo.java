package dev.keyturn.consul.config;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import dev.keyturn.base.Durations;
import java.time.Duration;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Holds what an agent says about itself. A port of 0 or less is switched off.
 *
 * @param autoEncrypt it gets its certificate from Consul, by auto_encrypt or auto_config
 * @param logsFailedDns a query that fails leaves a line in its log. On a server, or from the cache, none does
 * @param followsServiceDefaults it merges service-defaults into its proxies
 * @param writeTimeout how long it lets a reply last; zero for no limit
 */
public record AgentInfo(
        String node,
        String datacenter,
        String version,
        String domain,
        String dataDir,
        int httpsPort,
        int httpPort,
        boolean persistsTokens,
        boolean autoEncrypt,
        Duration tokenTtl,
        Duration syncInterval,
        Set<AgentSlot> slots,
        AgentTls tls,
        String primaryDatacenter,
        boolean enterprise,
        boolean autoConfig,
        boolean servesDns,
        boolean logsFailedDns,
        boolean followsServiceDefaults,
        Duration writeTimeout,
        Duration maxQueryTime,
        boolean servesEnvoy,
        boolean allowsByDefault) {

    /** Consul 1.7 has these settings flat; later versions nest them. */
    public static AgentInfo of(JsonNode self) {
        JsonNode config = self.path("Config");
        JsonNode debug = self.path("DebugConfig");
        JsonNode ttl =
                debug.has("ACLTokenTTL") ? debug.path("ACLTokenTTL") : debug.at("/ACLResolverSettings/ACLTokenTTL");
        boolean autoConfig = debug.at("/AutoConfig/Enabled").asBoolean();
        return new AgentInfo(
                config.path("NodeName").asText(""),
                config.path("Datacenter").asText(""),
                config.path("Version").asText(""),
                debug.path("DNSDomain").asText("consul").replaceFirst("\\.$", ""),
                debug.path("DataDir").asText("").replaceFirst("(?<=.)/+$", ""),
                debug.path("HTTPSPort").asInt(),
                debug.path("HTTPPort").asInt(),
                debug.path("ACLEnableTokenPersistence").asBoolean()
                        || debug.at("/ACLTokens/EnablePersistence").asBoolean(),
                debug.path("AutoEncryptTLS").asBoolean() || autoConfig,
                Durations.parse(ttl.asText("30s")),
                Durations.parse(debug.path("AEInterval").asText("1m")),
                Stream.of(AgentSlot.values())
                        .filter(slot -> slot.setting.isEmpty()
                                || debug.path("ACLTokens").has(slot.setting))
                        .collect(toSet()),
                AgentTls.of(debug),
                debug.path("PrimaryDatacenter").asText(""),
                config.path("Version").asText("").contains("+ent")
                        || debug.path("VersionMetadata").asText("").contains("ent"),
                autoConfig,
                debug.path("DNSPort").asInt() > 0,
                !config.path("Server").asBoolean() && !debug.path("DNSUseCache").asBoolean(),
                debug.path("EnableCentralServiceConfig").asBoolean(),
                Durations.parse(debug.path("HTTPWriteTimeout").asText("0s")),
                Durations.parse(debug.path("MaxQueryTime").asText("10m")),
                debug.path("GRPCPort").asInt() > 0 || debug.path("GRPCTLSPort").asInt() > 0,
                (debug.has("ACLDefaultPolicy") ? debug : debug.path("ACLResolverSettings"))
                        .path("ACLDefaultPolicy")
                        .asText("")
                        .equals("allow"));
    }

    /**
     * Returns whether a token that is set through the API outlasts a reload and a restart. At its start, auto_config
     * overwrites the agent slot.
     */
    public boolean keeps(AgentSlot slot) {
        return persistsTokens && !(autoConfig && slot == AgentSlot.AGENT);
    }

    /** From 1.15 on, an agent takes entries out of the catalog with its own token. Before, it used the one that registered them. */
    public boolean deregistersWithOwnToken() {
        return !version.matches("1\\.(\\d|1[0-4])\\..*");
    }

    /** Until the 1.8 line, auto_encrypt renews with the token that the agent started with. No setting shows it. */
    public boolean renewsWithBootToken() {
        return autoEncrypt && isBefore181();
    }

    /** Node identities came with 1.8.1. An earlier server would drop one without a word. */
    public boolean knowsNodeIdentities() {
        return !isBefore181();
    }

    private boolean isBefore181() {
        return version.matches("1\\.([0-7]\\..*|8\\.0(\\D.*)?)");
    }

    /** Goes by the version, since this was seen on 1.7.3. No setting shows it. */
    public boolean resetsChecksOnReload() {
        return version.matches("1\\.[0-7]\\..*");
    }

    /** Full syncs come after one to two intervals, and the interval grows with each doubling beyond 128 nodes. */
    public Duration longestSyncGap(int nodes) {
        int doublings = Integer.SIZE - Integer.numberOfLeadingZeros(Math.max(0, nodes - 1) / 128);
        return syncInterval.multipliedBy(2L * (1 + doublings));
    }

    /** Returns the longest that a blocking query can last. Consul adds up to a sixteenth to its limit. */
    public Duration longestQuery() {
        return maxQueryTime.plus(maxQueryTime.dividedBy(16));
    }
}
