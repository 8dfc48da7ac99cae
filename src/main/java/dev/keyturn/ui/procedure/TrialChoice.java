package dev.keyturn.ui.procedure;

import dev.keyturn.base.Durations;
import dev.keyturn.ui.common.Texts;
import java.time.Duration;
import java.util.Optional;
import java.util.stream.IntStream;
import javafx.scene.control.ComboBox;

/** How long to watch after the deletion. Empty stands for "until every agent has synced". */
public final class TrialChoice extends ComboBox<Optional<Duration>> {
    public TrialChoice() {
        setConverter(Texts.converter(length -> length.map(chosen ->
                        chosen.isZero() ? Texts.get("trial.none") : Texts.get("trial.fixed", Durations.roughly(chosen)))
                .orElse(Texts.get("trial.synced"))));
        getItems().add(Optional.empty());
        IntStream.of(10, 120, 600, 1800, 0)
                .forEach(seconds -> getItems().add(Optional.of(Duration.ofSeconds(seconds))));
        getSelectionModel().selectFirst();
    }
}
