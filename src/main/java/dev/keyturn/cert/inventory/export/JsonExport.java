package dev.keyturn.cert.inventory.export;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.cert.inventory.Inventory;
import dev.keyturn.cert.inventory.InventoryItem;
import dev.keyturn.cert.inventory.NodeTrust;
import dev.keyturn.cert.inventory.Sighting;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An inventory as one JSON object, written as it goes. Scripts depend on its keys. */
public final class JsonExport {
    private final JsonGenerator json;

    private interface Part<T> {
        void write(T value) throws IOException;
    }

    private JsonExport(JsonGenerator json) {
        this.json = json;
    }

    /** Writes the inventory with the failure, if any, that ended the command. */
    public static void write(Inventory inventory, @Nullable KeyturnException failure, PrintWriter out) {
        // Escaping all but ASCII keeps a terminal from obeying what a name holds.
        try (JsonGenerator json = JsonFactory.builder()
                .enable(JsonWriteFeature.ESCAPE_NON_ASCII)
                .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
                .build()
                .createGenerator(out)
                .useDefaultPrettyPrinter()) {
            new JsonExport(json).whole(inventory, failure);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        out.print("\n");
    }

    private void whole(Inventory inventory, @Nullable KeyturnException failure) throws IOException {
        json.writeStartObject();
        time("time", inventory.time().orElse(null));
        objects("certificates", inventory.only(InventoryItem.Kind::isCertificate), this::certificate);
        objects("tokens", inventory.only(InventoryItem.Kind.TOKEN::equals), item -> {
            json.writeStringField("accessor", item.detail());
            json.writeStringField("description", item.name());
            time("created", item.notBefore());
            dated(item);
        });
        objects("licences", inventory.only(InventoryItem.Kind.LICENCE::equals), this::dated);
        objects("nodes", inventory.nodes(), this::node);
        objects("keys", inventory.keys(), key -> {
            json.writeStringField("source", key.source());
            json.writeStringField("algorithm", key.algorithm());
            json.writeBooleanField("encrypted", key.encrypted());
            texts("matches", key.matches());
        });
        texts("notes", inventory.notes());
        objects("errors", inventory.unchecked(), each -> {
            json.writeStringField("source", each.source());
            json.writeStringField("message", each.message());
        });
        if (failure != null) {
            json.writeObjectFieldStart("error");
            json.writeStringField("code", failure.code().word());
            json.writeStringField("message", failure.getMessage());
            json.writeStringField("hint", failure.hint());
            json.writeEndObject();
        }
        json.writeEndObject();
    }

    private void certificate(InventoryItem item) throws IOException {
        InventoryItem.Standing standing = item.standing();
        json.writeStringField("sha256", item.hasCertificate() ? item.id() : null);
        json.writeStringField("name", item.name());
        json.writeStringField("kind", item.kind().word());
        json.writeStringField("subject", item.subject());
        json.writeStringField("issuer", item.issuer());
        time("notBefore", item.notBefore());
        time("notAfter", item.notAfter());
        time("effectiveNotAfter", item.end());
        json.writeStringField(
                "limitedBy", item.limit().map(InventoryItem.Link::name).orElse(null));
        json.writeObjectField("trusted", standing == null ? null : standing.trusted());
        List<InventoryItem.Link> above = standing == null ? List.of() : standing.above();
        texts(
                "path",
                above.stream()
                        .map(InventoryItem.Link::id)
                        .filter(id -> !id.isEmpty())
                        .toList());
        seen(item);
    }

    private void dated(InventoryItem item) throws IOException {
        json.writeStringField("cluster", item.sightings().get(0).cluster());
        time("expires", item.notAfter());
        seen(item);
    }

    private void seen(InventoryItem item) throws IOException {
        texts("sources", item.sightings().stream().map(Sighting::toString).toList());
        objects("findings", item.findings(), finding -> {
            json.writeStringField("code", finding.code().word());
            json.writeStringField("severity", finding.severity().word());
            json.writeStringField("message", finding.message());
            json.writeStringField("remedy", finding.remedy());
        });
    }

    private void node(NodeTrust node) throws IOException {
        json.writeStringField("cluster", node.cluster());
        json.writeStringField("node", node.node());
        objects("serves", node.serves(), use -> use(use, false));
        objects("dials", Stream.ofNullable(node.dials()).toList(), use -> use(use, true));
        texts("trusts", node.roots());
        json.writeStringField("trustBasis", node.basis().words());
        texts("refusedBy", node.refusedBy());
    }

    private void use(NodeTrust.Use use, boolean inferred) throws IOException {
        json.writeStringField("port", use.port());
        json.writeStringField("sha256", use.id().isEmpty() ? null : use.id());
        json.writeBooleanField("automatic", use.automatic());
        json.writeBooleanField("inferred", inferred);
    }

    private <T> void objects(String key, List<T> values, Part<T> part) throws IOException {
        json.writeArrayFieldStart(key);
        for (T value : values) {
            json.writeStartObject();
            part.write(value);
            json.writeEndObject();
        }
        json.writeEndArray();
    }

    private void texts(String key, List<String> values) throws IOException {
        json.writeFieldName(key);
        json.writeArray(values.toArray(String[]::new), 0, values.size());
    }

    private void time(String key, @Nullable Instant time) throws IOException {
        json.writeStringField(key, time == null ? null : PlainText.rfc3339(time));
    }
}
