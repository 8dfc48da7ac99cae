package dev.keyturn.consul.service;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.keyturn.base.Secret;
import dev.keyturn.consul.client.ConsulReply;
import dev.keyturn.consul.client.Permission;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Holds a service or a check as its agent stored it: the only whole copy, since the API gives back neither definition nor token. */
public final class StoredRegistration {

    private static final String MARKER = "keyturn-probe-move-";
    private static final Pattern MARKER_IN_NOTES = Pattern.compile(" \\[" + MARKER + "\\p{XDigit}+]");

    private final String path;
    private final JsonNode file;
    private final boolean leftMarked;

    private StoredRegistration(String path, JsonNode file, boolean leftMarked) {
        this.path = path;
        this.file = file;
        this.leftMarked = leftMarked;
    }

    /** Returns the definition as its owner made it, without any marker that an interrupted move left in it. */
    public static Optional<StoredRegistration> of(String path, JsonNode file) {
        JsonNode plain = file.deepCopy();
        if (plain.at("/Service/Meta") instanceof ObjectNode meta
                && meta.properties().removeIf(field -> field.getKey().startsWith(MARKER))
                && meta.isEmpty()) {
            ((ObjectNode) plain.path("Service")).remove("Meta");
        }
        if (plain.path("Check") instanceof ObjectNode check
                && check.path("Notes").isTextual()) {
            check.put(
                    "Notes",
                    MARKER_IN_NOTES.matcher(check.path("Notes").asText()).replaceAll(""));
        }
        return Optional.of(new StoredRegistration(path, plain, !plain.equals(file)))
                .filter(each -> !each.id().isEmpty());
    }

    /** Returns a marker for {@link #withMarker} that no registration has yet. */
    public static String newMarker() {
        return MARKER + UUID.randomUUID().toString().substring(0, 8);
    }

    /** Returns a copy that has the marker in its notes if it is a check, and in its metadata if it is a service. */
    public StoredRegistration withMarker(String marker) {
        ObjectNode copy = file.deepCopy();
        if (isCheck()) {
            copy.withObjectProperty("Check").put("Notes", notes() + " [" + marker + "]");
        } else {
            copy.withObjectProperty("Service").withObjectProperty("Meta").put(marker, "probe");
        }
        return new StoredRegistration(path, copy, leftMarked);
    }

    /** Returns where on its node the agent keeps it. */
    public String path() {
        return path;
    }

    public boolean hasRoomForMarker() {
        return isCheck() || file.at("/Service/Meta").size() < Service.MOST_META;
    }

    /** Returns whether the agent's copy has the marker of a move. */
    public boolean wasLeftMarked() {
        return leftMarked;
    }

    public boolean isCheck() {
        return file.has("Check");
    }

    public String id() {
        return text(isCheck() ? "/Check/CheckID" : "/Service/ID");
    }

    /** Returns the empty text for a node's own check. */
    public String serviceId() {
        return isCheck() ? text("/Check/ServiceID") : id();
    }

    /** Returns the ID of the {@link Registration} that it is part of. */
    public String owner() {
        return Registration.idOf(serviceId(), id());
    }

    /** Returns an empty secret where it was registered with none, and so goes by the agent's default token. */
    public Secret token() {
        return Secret.of(text("/Token"));
    }

    /** Returns what a token needs to keep it up to date. */
    public List<Permission> rights(String node) {
        if (serviceId().isEmpty()) {
            return List.of(Permission.write("node", node));
        }
        return Permission.toWriteServices(
                text("/Check/ServiceName"), text("/Service/Service"), text("/Service/Proxy/DestinationServiceName"));
    }

    /** Returns what a token needs to keep all of them up to date, each right once. */
    public static List<Permission> rights(List<StoredRegistration> all, String node) {
        return all.stream()
                .flatMap(each -> each.rights(node).stream())
                .distinct()
                .toList();
    }

    public boolean isEsm() {
        return Esm.isInstance(
                text("/Service/Service") + text("/Check/ServiceName"), text("/Service/Meta/" + Esm.SOURCE_KEY));
    }

    /** Returns the service whose sidecar this is. Older agents do not store that, and leave only the ID to go by. */
    public Optional<String> parent() {
        String destination = text("/Service/Proxy/DestinationServiceID");
        return Optional.of(destination)
                .filter(parent -> id().equals(Service.sidecarOf(parent))
                        && file.path("LocallyRegisteredAsSidecar").asBoolean(true));
    }

    /** Maintenance mode is a check with no type, which only its own route can make. */
    public boolean isMaintenance() {
        return isCheck() && !file.path("ChkType").isObject();
    }

    /** Returns whether it is a check whose status some process reports, with a token of its own. */
    public boolean isTtl() {
        return file.at("/ChkType/TTL").asLong() > 0;
    }

    /** Consul replaces or removes such a check only once its blocking query has ended, and the agent stalls for up to a minute meanwhile. */
    public boolean aliasesAnotherNode() {
        return !text("/ChkType/AliasNode").isEmpty();
    }

    public List<String> tags() {
        return ConsulReply.texts(file.at("/Service/Tags"));
    }

    /** Returns whether others may set the service's tags in the catalog. */
    public boolean takesTagsFromCatalog() {
        return file.at("/Service/EnableTagOverride").asBoolean();
    }

    public String notes() {
        return text("/Check/Notes");
    }

    /** Returns how long a check can take to notice that its service has died. */
    public Duration period() {
        JsonNode type = file.path("ChkType");
        return Duration.ofNanos(type.path("TTL").asLong()
                + type.path("Interval").asLong()
                        * Math.max(1, type.path("FailuresBeforeCritical").asLong()));
    }

    /** Says where a service has registered to be, as "at 10.0.0.1:80", or "on port 80" where it has the node's address. */
    public String location() {
        String address = text("/Service/Address");
        return (address.isEmpty() ? "on port " : "at " + address + ":")
                + file.at("/Service/Port").asInt();
    }

    public String words() {
        return (isCheck() ? "check " : parent().isPresent() ? "sidecar " : "service ") + id();
    }

    /** A sidecar that is registered inside its service takes on that one's tags, metadata, address and locality where it has none. */
    public boolean wouldInheritFrom(StoredRegistration parent) {
        return Stream.of("/Service/Tags", "/Service/Meta", "/Service/Address", "/Service/Locality")
                .anyMatch(field -> isEmpty(file.at(field)) && !isEmpty(parent.file.at(field)));
    }

    /**
     * Returns the service as the register route takes it. False and zero are sent too, since an absent field may
     * mean something else.
     */
    ObjectNode serviceBody(List<StoredRegistration> checks) {
        ObjectNode body = file.path("Service").deepCopy();
        body.remove(List.of("Service", "PeerName", "CreateIndex", "ModifyIndex"));
        body.put("Name", text("/Service/Service"));
        checks.forEach(
                check -> body.withArrayProperty("Checks").add(check.typeBody().put("CheckID", check.id())));
        return body;
    }

    public ObjectNode checkBody() {
        return typeBody().put("ID", id()).put("ServiceID", serviceId());
    }

    private ObjectNode typeBody() {
        ObjectNode body = file.path("ChkType").deepCopy();
        // The agent works the two proxy targets out by itself, and refuses to be told them.
        body.remove(List.of("CheckID", "ProxyHTTP", "ProxyGRPC"));
        return body.put("Name", text("/Check/Name")).put("Notes", notes());
    }

    private static boolean isEmpty(JsonNode value) {
        return value.isEmpty() && value.asText("").isEmpty();
    }

    private String text(String pointer) {
        return file.at(pointer).asText("");
    }

    @Override
    public String toString() {
        return words();
    }
}
