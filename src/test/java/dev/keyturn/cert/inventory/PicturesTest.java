package dev.keyturn.cert.inventory;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keyturn.cert.inventory.view.AuthorityTree;
import dev.keyturn.cert.inventory.view.ItemFilter;
import dev.keyturn.cert.inventory.view.TimeSpan;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

/** What the views draw from: the tree of authorities, the span of time and the date marker. */
class PicturesTest {
    private static final Instant START = Instant.parse("2030-01-01T00:00:00Z");

    @Property(seed = "4", tries = 200)
    void everyCertificateIsInTheTreeOnceWhoeverSignedWhom(@ForAll long seed) {
        Random random = new Random(seed);
        List<InventoryItem> items = IntStream.range(0, 12)
                .mapToObj(i -> item(
                        "c" + i,
                        InventoryItem.Kind.AUTHORITY,
                        100,
                        new InventoryItem.Link("c" + random.nextInt(15), "above", day(200))))
                .toList();

        assertThat(AuthorityTree.of(items).stream().flatMap(PicturesTest::itemsOf))
                .containsExactlyInAnyOrderElementsOf(items);
    }

    @Property(seed = "5", tries = 200)
    void aZoomKeepsItsPivotAndItsTicksAreInSight(
            @ForAll @IntRange(min = -14, max = 9) int doublings, @ForAll @IntRange(max = 100) int percent) {
        TimeSpan first = TimeSpan.ahead(START, Duration.ofDays(365));
        TimeSpan zoomed = first.zoomed(Math.pow(2, doublings), percent / 100.0);

        assertThat(Duration.between(first.at(percent / 100.0), zoomed.at(percent / 100.0)))
                .isZero();
        assertThat(zoomed.length()).isBetween(TimeSpan.SHORTEST, TimeSpan.LONGEST);
        assertThat(zoomed.ticks(8, ZoneId.of("Europe/Berlin")))
                .hasSizeBetween(2, 9)
                .allMatch(tick -> zoomed.share(tick.time()) >= 0 && zoomed.share(tick.time()) <= 1);
    }

    @Test
    void theMarkerStopsAnAutomaticLeafOnlyWithItsChain() {
        InventoryItem.Link issuer = new InventoryItem.Link("ca", "CA", day(40));
        List<InventoryItem> items = List.of(
                item("automatic", InventoryItem.Kind.AUTOMATIC, 3, issuer),
                item("manual", InventoryItem.Kind.CERTIFICATE, 20, issuer),
                item("long", InventoryItem.Kind.CERTIFICATE, 90, issuer));

        assertThat(stoppedBy(19, items)).isEmpty();
        assertThat(stoppedBy(20, items)).containsExactly("manual");
        assertThat(stoppedBy(40, items)).containsExactly("automatic", "manual", "long");
    }

    private static List<String> stoppedBy(int day, List<InventoryItem> items) {
        return new ItemFilter("", ItemFilter.Sort.STOPPED, day(day))
                .apply(items, new HashMap<>()).stream().map(InventoryItem::id).toList();
    }

    private static Stream<InventoryItem> itemsOf(AuthorityTree tree) {
        return Stream.concat(
                Stream.ofNullable(tree.item()), tree.signed().stream().flatMap(PicturesTest::itemsOf));
    }

    private static InventoryItem item(String id, InventoryItem.Kind kind, int days, InventoryItem.Link issuer) {
        return new InventoryItem(
                id,
                kind,
                id,
                "CN=" + id,
                "CN=" + issuer.id(),
                START,
                day(days),
                "",
                new InventoryItem.Standing(true, List.of(issuer), List.of(), id, issuer.name()),
                List.of(),
                List.of());
    }

    private static Instant day(int count) {
        return START.plus(Duration.ofDays(count));
    }
}
