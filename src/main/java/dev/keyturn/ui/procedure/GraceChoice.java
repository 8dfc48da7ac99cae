package dev.keyturn.ui.procedure;

import dev.keyturn.base.Durations;
import dev.keyturn.token.journal.Grace;
import dev.keyturn.ui.common.Texts;
import java.util.Optional;
import java.util.stream.Stream;
import javafx.scene.control.ComboBox;

/** How long both tokens work between the delivery and the trial. Empty stands for no grace period. */
public final class GraceChoice extends ComboBox<Optional<Grace>> {
    public GraceChoice() {
        setConverter(Texts.converter(choice -> choice.map(grace ->
                        grace.length() == null ? Texts.get("grace.approval") : Durations.roughly(grace.length()))
                .orElse(Texts.get("grace.none"))));
        Stream.of("0s", "1h", "1d", "7d", "approval")
                .forEach(text -> getItems().add(Optional.ofNullable(Grace.parse(text))));
        getSelectionModel().selectFirst();
    }
}
