package dev.keyturn.ui.common;

import dev.keyturn.rotation.Batch;
import dev.keyturn.rotation.BatchStatus;
import dev.keyturn.rotation.Rotation;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javafx.scene.control.Label;
import org.jspecify.annotations.Nullable;
import org.kordamp.ikonli.feather.Feather;

/**
 * A rotation, with who is driving it and, if this window is, what it is doing.
 *
 * @param batch where it stands for a whole batch, as the member that is most urgent
 */
public record RotationStatus(
        Rotation rotation,
        Driver driver,
        String doing,
        @Nullable BatchStatus batch) implements Undertaking {
    public RotationStatus(Rotation rotation, Driver driver, String doing) {
        this(rotation, driver, doing, null);
    }

    /** One for each rotation that stands alone, and one for each batch. Both lists are newest first. */
    static List<RotationStatus> leads(List<RotationStatus> all, List<Batch> batches) {
        Map<String, List<RotationStatus>> groups = all.stream()
                .collect(
                        Collectors.groupingBy(each -> each.rotation.leadId(), LinkedHashMap::new, Collectors.toList()));
        Map<String, Batch> byId = batches.stream().collect(Collectors.toMap(Batch::id, batch -> batch));
        return groups.entrySet().stream()
                .flatMap(group -> Optional.ofNullable(byId.get(group.getKey()))
                        .map(batch -> Stream.of(lead(batch, group.getValue())))
                        .orElseGet(() -> group.getValue().stream()
                                .filter(each -> each.rotation.terms().batch() == null)))
                .toList();
    }

    private static RotationStatus lead(Batch batch, List<RotationStatus> members) {
        List<Rotation> rotations =
                new ArrayList<>(members.stream().map(RotationStatus::rotation).toList());
        Collections.reverse(rotations);
        RotationStatus driven = members.stream()
                .min(Comparator.comparing((RotationStatus each) -> each.driver != Driver.THIS_WINDOW)
                        .thenComparing(each -> each.driver == Driver.NOBODY))
                .orElseThrow();
        return new RotationStatus(
                Rotation.mostUrgentOfEach(rotations).get(0),
                driven.driver,
                driven.doing,
                new BatchStatus(batch, rotations));
    }

    @Override
    public String id() {
        return rotation.leadId();
    }

    @Override
    public String cluster() {
        return rotation.cluster();
    }

    @Override
    public Instant started() {
        return rotation.started();
    }

    @Override
    public boolean isExposed() {
        return rotation.isExposed();
    }

    @Override
    public String title() {
        return batch == null ? rotation.title() : batch.title();
    }

    @Override
    public boolean isFinished() {
        return batch == null ? rotation.isFinished() : batch.isFinished();
    }
    /** Who is at work on it. */
    public enum Driver {
        NOBODY,
        THIS_WINDOW,
        ANOTHER_KEYTURN
    }

    public boolean isInterrupted() {
        return needsAttention() && rotation.pause() == null;
    }

    @Override
    public Label badge() {
        if (isInterrupted()) {
            return Tone.DANGER.badge(Texts.get("state.interrupted"), Feather.ZAP_OFF);
        }
        if (rotation.terms().revoked() && rotation.isFinished()) {
            return Tone.NEUTRAL.badge(Texts.get(rotation.issued() ? "state.replaced" : "state.revoked"), Feather.SLASH);
        }
        if (batch != null && !isFinished() && driver != Driver.NOBODY) {
            return Tone.INFO.badge(
                    Texts.get(batch.batch().reverse() ? "state.rolling_back" : "state.running"), Feather.ROTATE_CW);
        }
        Rotation.State state = batch == null || !isFinished()
                ? rotation.state()
                : batch.batch().reverse() ? Rotation.State.ROLLED_BACK : Rotation.State.DONE;
        String word = Texts.of("state", state);
        return switch (state) {
            case DONE ->
                (batch == null ? rotation.isFullyChecked() : batch.isFullyChecked())
                        ? Tone.SUCCESS.badge(word)
                        : Tone.WARNING.badge(Texts.get("state.partly"));
            case ROLLED_BACK -> Tone.NEUTRAL.badge(word, Feather.ROTATE_CCW);
            case PAUSED -> Tone.WARNING.badge(word, Feather.PAUSE_CIRCLE);
            default -> Tone.INFO.badge(word, Feather.ROTATE_CW);
        };
    }
}
