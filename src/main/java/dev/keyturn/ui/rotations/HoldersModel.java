package dev.keyturn.ui.rotations;

import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.inventory.HolderSearch;
import dev.keyturn.ui.common.Texts;
import java.util.List;
import java.util.Optional;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.SimpleBooleanProperty;
import javafx.collections.FXCollections;
import javafx.collections.ObservableList;
import org.jspecify.annotations.Nullable;

/** The holders on offer, and which of them are chosen. */
final class HoldersModel {
    /** The basis is null for a holder that the administrator typed. */
    record Choice(Holder holder, HolderSearch.@Nullable Basis basis, String evidence, BooleanProperty chosen) {}

    final ObservableList<Choice> choices = FXCollections.observableArrayList();

    void suggest(List<HolderSearch.Suggestion> suggestions) {
        choices.addAll(
                0,
                suggestions.stream()
                        .filter(each -> find(each.holder()).isEmpty())
                        .map(each -> new Choice(
                                each.holder(),
                                each.basis(),
                                Texts.sentence(each.evidence()),
                                new SimpleBooleanProperty(each.byDefault())))
                        .toList());
    }

    Choice add(Holder holder) {
        Choice choice = find(holder)
                .orElseGet(() -> new Choice(
                        holder,
                        null,
                        Texts.of(holder.nodes().isEmpty() ? "kind.effect" : "kind.effect.nodes", holder.kind()),
                        new SimpleBooleanProperty()));
        choice.chosen().set(true);
        if (!choices.contains(choice)) {
            choices.add(choice);
        }
        return choice;
    }

    void chooseAll() {
        choices.forEach(choice -> choice.chosen().set(true));
    }

    List<Holder> chosen() {
        return choices.stream()
                .filter(choice -> choice.chosen().get())
                .map(Choice::holder)
                .toList();
    }

    private Optional<Choice> find(Holder holder) {
        return choices.stream().filter(choice -> choice.holder().equals(holder)).findFirst();
    }
}
