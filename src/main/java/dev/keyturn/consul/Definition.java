package dev.keyturn.consul;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.keyturn.base.Secret;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** A service or a check as its agent stored it: the only whole copy, since the API gives back neither definition nor token. */
public final class Definition {
    private static final String SIDECAR = "-sidecar-proxy";

    private final JsonNode file;

    private Definition(JsonNode file) {
        this.file = file;
    }

    static Optional<Definition> of(JsonNode file) {
        return Optional.of(new Definition(file)).filter(each -> !each.id().isEmpty());
    }

    public boolean isCheck() {
        return file.has("Check");
    }

    public String id() {
        return text(isCheck() ? "/Check/CheckID" : "/Service/ID");
    }

    /** Empty for a node's own check. */
    public String serviceId() {
        return isCheck() ? text("/Check/ServiceID") : id();
    }

    /** The ID of the {@link Registration} that it is part of. */
    public String owner() {
        return Registration.idOf(serviceId(), id());
    }

    /** Empty where it was registered with none, and so goes by the agent's default token. */
    public Secret token() {
        return Secret.of(text("/Token"));
    }

    /** What a token needs to keep it up to date. */
    public List<Permission> rights(String node) {
        if (serviceId().isEmpty()) {
            return List.of(Permission.write("node", node));
        }
        return Stream.of(
                        text("/Check/ServiceName"),
                        text("/Service/Service"),
                        text("/Service/Proxy/DestinationServiceName"))
                .filter(name -> !name.isEmpty())
                .map(name -> Permission.write("service", name))
                .toList();
    }

    public boolean isEsm() {
        return Esm.isInstance(
                text("/Service/Service") + text("/Check/ServiceName"), text("/Service/Meta/" + Esm.SOURCE_KEY));
    }

    /** The service whose sidecar this is. Older agents do not store that, and leave only the ID to go by. */
    public Optional<String> parent() {
        String destination = text("/Service/Proxy/DestinationServiceID");
        return Optional.of(destination)
                .filter(parent -> id().equals(parent + SIDECAR)
                        && file.path("LocallyRegisteredAsSidecar").asBoolean(true));
    }

    /** Maintenance mode is a check with no type, which only its own route can make. */
    public boolean isMaintenance() {
        return isCheck() && !file.path("ChkType").isObject();
    }

    /** A check whose status some process reports, with a token of its own. */
    public boolean isTtl() {
        return file.at("/ChkType/TTL").asLong() > 0;
    }

    public String notes() {
        return text("/Check/Notes");
    }

    /** How long a check can take to notice that its service has died. */
    public Duration period() {
        JsonNode type = file.path("ChkType");
        return Duration.ofNanos(type.path("TTL").asLong()
                + type.path("Interval").asLong()
                        * Math.max(1, type.path("FailuresBeforeCritical").asLong()));
    }

    public String words() {
        return (isCheck() ? "check " : parent().isPresent() ? "sidecar " : "service ") + id();
    }

    /** A sidecar that is registered inside its service takes on that one's tags and metadata where it has none. */
    public boolean wouldInheritFrom(Definition parent) {
        return Stream.of("/Service/Tags", "/Service/Meta")
                .anyMatch(field ->
                        file.at(field).isEmpty() && !parent.file.at(field).isEmpty());
    }

    /** The service as the register route takes it. */
    ObjectNode serviceBody(List<Definition> checks) {
        ObjectNode body = filled(file.path("Service"));
        body.remove(List.of("Service", "CreateIndex", "ModifyIndex"));
        body.put("Name", text("/Service/Service"));
        checks.forEach(
                check -> body.withArrayProperty("Checks").add(check.typeBody().put("CheckID", check.id())));
        return body;
    }

    ObjectNode checkBody() {
        return typeBody().put("ID", id()).put("ServiceID", serviceId());
    }

    private ObjectNode typeBody() {
        ObjectNode body = filled(file.path("ChkType"));
        // The agent works the two proxy targets out by itself, and refuses to be told them.
        body.remove(List.of("CheckID", "ProxyHTTP", "ProxyGRPC"));
        return body.put("Name", text("/Check/Name")).put("Notes", notes());
    }

    /** Without its unset fields, since the routes refuse some that the files always have. */
    private static ObjectNode filled(JsonNode stored) {
        ObjectNode body = ConsulReply.object();
        stored.propertyStream()
                .filter(field -> Set.of("Tags", "Meta", "Header", "ScriptArgs").contains(field.getKey())
                        ? !field.getValue().isEmpty()
                        : !isUnset(field.getValue()))
                .forEach(field -> body.set(field.getKey(), field.getValue().deepCopy()));
        return body;
    }

    private static boolean isUnset(JsonNode value) {
        return value.isContainerNode()
                ? value.valueStream().allMatch(Definition::isUnset)
                : value.isTextual() ? value.asText().isEmpty() : !value.asBoolean();
    }

    private String text(String pointer) {
        return file.at(pointer).asText("");
    }

    @Override
    public String toString() {
        return words();
    }
}
