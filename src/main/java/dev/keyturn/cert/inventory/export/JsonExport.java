package dev.keyturn.cert.inventory.export;

import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.keyturn.base.Json;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.cert.inventory.Finding;
import dev.keyturn.cert.inventory.Inventory;
import dev.keyturn.cert.inventory.InventoryItem;
import dev.keyturn.cert.inventory.InventoryItem.Kind;
import dev.keyturn.cert.inventory.InventoryItem.Link;
import dev.keyturn.cert.inventory.NodeTrust;
import dev.keyturn.cert.inventory.Sighting;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Writes an inventory as one JSON object, and describes each item only when its turn comes. Scripts depend on the keys. */
public final class JsonExport {
    private JsonExport() {}

    /** Writes the inventory with the failure, if any, that ended the command. */
    public static void write(Inventory inventory, @Nullable KeyturnException failure, PrintWriter out) {
        Json whole = new Json()
                .put("time", inventory.time().orElse(null))
                .put("certificates", each(inventory.only(Kind::isCertificate), JsonExport::certificate))
                .put("tokens", each(inventory.only(Kind.TOKEN::equals), JsonExport::token))
                .put("licences", each(inventory.only(Kind.LICENCE::equals), item -> dated(new Json(), item)))
                .put("nodes", each(inventory.nodes(), JsonExport::node))
                .put("keys", inventory.keys())
                .put("notes", inventory.notes())
                .errors(inventory.unchecked());
        if (failure != null) {
            whole.put(
                    "error",
                    new Json()
                            .put("code", failure.code().word())
                            .put("message", failure.getMessage())
                            .put("hint", failure.hint()));
        }
        try {
            // Escaping all but ASCII keeps a terminal from obeying what a name holds.
            JsonMapper.builder()
                    .enable(JsonWriteFeature.ESCAPE_NON_ASCII)
                    .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
                    .build()
                    .writerWithDefaultPrettyPrinter()
                    .writeValue(out, whole);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        out.print("\n");
    }

    private static Json certificate(InventoryItem item) {
        InventoryItem.Standing standing = item.standing();
        List<Link> above = standing == null ? List.of() : standing.above();
        Json json = new Json()
                .put("sha256", item.hasCertificate() ? item.id() : null)
                .put("name", item.name())
                .put("kind", item.kind().word())
                .put("subject", item.subject())
                .put("issuer", item.issuer())
                .put("notBefore", item.notBefore())
                .put("notAfter", item.notAfter())
                .put("effectiveNotAfter", item.end())
                .put("limitedBy", item.limit().map(Link::name).orElse(null))
                .put("trusted", standing == null ? null : standing.trusted())
                .put(
                        "path",
                        above.stream().map(Link::id).filter(id -> !id.isEmpty()).toList());
        return seen(json, item);
    }

    private static Json token(InventoryItem item) {
        Json json = new Json()
                .put("accessor", item.detail())
                .put("description", item.name())
                .put("created", item.notBefore());
        return dated(json, item);
    }

    private static Json dated(Json json, InventoryItem item) {
        return seen(json.put("cluster", item.sightings().get(0).cluster()).put("expires", item.notAfter()), item);
    }

    private static Json seen(Json json, InventoryItem item) {
        return json.put("sources", each(item.sightings(), Sighting::toString))
                .put("findings", each(item.findings(), JsonExport::finding));
    }

    private static Json finding(Finding finding) {
        return new Json()
                .put("code", finding.code().word())
                .put("severity", finding.severity().word())
                .put("message", finding.message())
                .put("remedy", finding.remedy());
    }

    private static Json node(NodeTrust node) {
        return new Json()
                .put("cluster", node.cluster())
                .put("node", node.node())
                .put("serves", each(node.serves(), use -> use(use, false)))
                .put("dials", node.dials() == null ? List.of() : List.of(use(node.dials(), true)))
                .put("trusts", node.roots())
                .put("trustBasis", node.basis().words())
                .put("refusedBy", node.refusedBy());
    }

    private static Json use(NodeTrust.Use use, boolean inferred) {
        return new Json()
                .put("port", use.port())
                .put("sha256", use.id().isEmpty() ? null : use.id())
                .put("automatic", use.automatic())
                .put("inferred", inferred);
    }

    private static <T, R> Iterator<R> each(List<T> values, Function<T, R> describe) {
        return values.stream().map(describe).iterator();
    }
}
