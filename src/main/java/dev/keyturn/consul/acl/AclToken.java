package dev.keyturn.consul.acl;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Secret;
import dev.keyturn.consul.client.ConsulReply;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Holds a token without its secret. It keeps every field that the server sent, known or not, and sends them all back. */
public final class AclToken {
    public static final String MANAGEMENT_POLICY = "global-management";

    /** These are the names that Consul takes for a service identity and for a node identity. */
    public static final String IDENTITY_NAME = "[a-z0-9]([a-z0-9_-]{0,254}[a-z0-9])?";

    public static final String QUARANTINE_OF = "Keyturn's quarantine of ";
    public static final String LOAN_TO = "Keyturn's loan to ";
    public static final String ANONYMOUS = "00000000-0000-0000-0000-000000000002";
    private static final String GLOBAL_MANAGEMENT = "00000000-0000-0000-0000-000000000001";
    private static final Set<String> SET_BY_SERVER =
            Set.of("CreateTime", "Hash", "CreateIndex", "ModifyIndex", "Legacy");
    private static final Set<String> OWN_TO_EACH = Set.of("AccessorID", "ExpirationTime", "ExpirationTTL");
    private static final Set<String> LINKS = Set.of(Grant.Kind.POLICY.field, Grant.Kind.ROLE.field);

    private final ObjectNode fields;

    private AclToken(ObjectNode fields) {
        this.fields = fields;
    }

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    public static AclToken of(JsonNode json) {
        ObjectNode fields = ConsulReply.object();
        json.properties().forEach(field -> fields.set(field.getKey(), field.getValue()));
        fields.remove("SecretID");
        return new AclToken(fields);
    }

    @JsonValue
    public ObjectNode json() {
        return fields.deepCopy();
    }

    public String accessor() {
        return fields.path("AccessorID").asText("");
    }

    public String description() {
        return fields.path("Description").asText("");
    }

    public boolean isLocal() {
        return fields.path("Local").asBoolean();
    }

    public boolean isAnonymous() {
        return accessor().equals(ANONYMOUS);
    }

    /** Returns its description, or its accessor where it has none. */
    public String title() {
        return description().isBlank() ? accessor() : description();
    }

    /** Returns whether Keyturn made it for a quarantine or as a loan to an agent, and will delete it with no trial. */
    public boolean isTemporary() {
        return description().startsWith(QUARANTINE_OF) || description().startsWith(LOAN_TO);
    }

    public boolean isManagement() {
        return grants().stream().anyMatch(grant -> grant.id().equals(GLOBAL_MANAGEMENT));
    }

    /**
     * Returns whether it is from the ACL system before Consul 1.4. Such a token has embedded rules, and the token API cannot
     * create one.
     */
    public boolean isLegacy() {
        return fields.path("Legacy").asBoolean()
                || !fields.path("Rules").asText("").isEmpty();
    }

    public Optional<String> authMethod() {
        return Optional.of(fields.path("AuthMethod").asText("")).filter(name -> !name.isEmpty());
    }

    public Optional<Instant> created() {
        return time("CreateTime");
    }

    public Optional<Instant> expires() {
        return time("ExpirationTime");
    }

    boolean hasExpired(Instant now) {
        return expires().filter(end -> !end.isAfter(now)).isPresent();
    }

    /** Returns the time from creation to expiry, to the nearest second. */
    public Optional<Duration> lifetime() {
        return created().flatMap(this::lifetimeSince);
    }

    public Optional<Duration> lifetimeSince(Instant start) {
        return expires().map(end -> Duration.between(start, end).plusMillis(500).truncatedTo(ChronoUnit.SECONDS));
    }

    public long createIndex() {
        return fields.path("CreateIndex").asLong();
    }

    public long modifyIndex() {
        return fields.path("ModifyIndex").asLong();
    }

    public List<Grant> grants() {
        return Grant.of(fields);
    }

    /** Returns the same token under another accessor. The server counts its lifetime from when it creates it. */
    public AclToken successor(String accessor, @Nullable Duration lifetime) {
        ObjectNode copy = json().remove(SET_BY_SERVER).remove(OWN_TO_EACH).put("AccessorID", accessor);
        if (lifetime != null) {
            copy.put("ExpirationTTL", lifetime.toSeconds() + "s");
        }
        return new AclToken(copy);
    }

    /** Returns a token that may write these services and nothing else, or empty if a name is one that no service identity can have. */
    public static Optional<AclToken> forServices(String description, Set<String> names) {
        List<Grant> grants = names.stream()
                .map(name -> new Grant(Grant.Kind.SERVICE_IDENTITY, name, ""))
                .toList();
        return names.stream().allMatch(name -> name.matches(IDENTITY_NAME))
                ? Optional.of(blank(description, false, null).withGrants(grants, ""))
                : Optional.empty();
    }

    /** Returns a new global token with one policy, by its name. */
    public static AclToken withPolicy(String accessor, String description, String policy, @Nullable Duration lifetime) {
        ObjectNode fields = ConsulReply.object().put("Description", description);
        fields.putArray("Policies").addObject().put("Name", policy);
        return new AclToken(fields).successor(accessor, lifetime);
    }

    public AclToken withoutGrants(String description) {
        ObjectNode copy = json().remove(SET_BY_SERVER);
        // Every kind of grant is a list, and so will be one that a later release adds.
        copy.properties()
                .removeIf(field -> field.getValue().isArray() || field.getKey().equals("Rules"));
        return new AclToken(copy.put("Description", description));
    }

    /** Returns a token that has still to be created, with no grants. */
    public static AclToken blank(String description, boolean local, @Nullable Duration lifetime) {
        return new AclToken(ConsulReply.object().put("Description", description).put("Local", local))
                .successor(UUID.randomUUID().toString(), lifetime);
    }

    public AclToken withDescription(String description) {
        return new AclToken(json().put("Description", description));
    }

    /**
     * Returns it with exactly these grants. One that it has already stays as it is, with any limit to some datacenters.
     *
     * @param datacenter the one in which a new node identity counts
     */
    public AclToken withGrants(List<Grant> wanted, String datacenter) {
        ObjectNode copy = withoutGrants(description()).json();
        for (Grant grant : wanted) {
            ArrayNode links = copy.withArrayProperty(grant.kind().field);
            fields.path(grant.kind().field)
                    .valueStream()
                    .filter(link -> grant.isSame(Grant.of(grant.kind(), link)))
                    .findFirst()
                    .ifPresentOrElse(links::add, () -> links.add(grant.link(datacenter)));
        }
        return new AclToken(copy);
    }

    /** Returns the token without its links to policies and roles that no longer exist, which the server would refuse. */
    AclToken withLinks(Predicate<Grant> exists) {
        ObjectNode copy = json();
        for (Grant grant : grants()) {
            if (!grant.id().isEmpty()
                    && !exists.test(grant)
                    && copy.get(grant.kind().field) instanceof ArrayNode links) {
                links.removeIf(link -> link.path("ID").asText("").equals(grant.id()));
            }
        }
        return new AclToken(copy);
    }

    /** Returns the fields, known or not, in which two tokens differ, leaving out those that each token has for itself. */
    public List<String> differences(AclToken other) {
        Set<String> names = new TreeSet<>();
        fields.fieldNames().forEachRemaining(names::add);
        other.fields.fieldNames().forEachRemaining(names::add);
        names.removeAll(SET_BY_SERVER);
        names.removeAll(OWN_TO_EACH);
        names.removeIf(name -> meaning(name).equals(other.meaning(name)));
        if (hasExpiry() != other.hasExpiry()) {
            names.add("ExpirationTime");
        }
        return List.copyOf(names);
    }

    ObjectNode body(Secret secret) {
        return json().remove(SET_BY_SERVER).put("SecretID", secret.reveal());
    }

    private boolean hasExpiry() {
        return expires().isPresent() || fields.has("ExpirationTTL");
    }

    /** Order does not count, an absent field equals an empty one, and a link is its ID, since names can change. */
    private Set<JsonNode> meaning(String name) {
        JsonNode value = fields.path(name);
        if (value.isArray()) {
            return value.valueStream()
                    .map(each -> LINKS.contains(name) ? each.path("ID") : each)
                    .collect(toSet());
        }
        return value.isMissingNode() || value.isNull() || "".equals(value.textValue()) ? Set.of() : Set.of(value);
    }

    private Optional<Instant> time(String name) {
        String text = fields.path(name).asText("");
        try {
            // Go writes an unset time as the year 1.
            return text.isEmpty() || text.startsWith("0001-")
                    ? Optional.empty()
                    : Optional.of(OffsetDateTime.parse(text).toInstant());
        } catch (DateTimeParseException e) {
            throw new KeyturnException(
                    ErrorCode.NOT_CONSUL, "the " + name + " of token " + accessor() + " is not a time", "", e);
        }
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof AclToken that && fields.equals(that.fields);
    }

    @Override
    public int hashCode() {
        return fields.hashCode();
    }

    @Override
    public String toString() {
        return accessor();
    }
}
