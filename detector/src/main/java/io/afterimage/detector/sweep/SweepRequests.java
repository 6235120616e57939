package io.afterimage.detector.sweep;

import io.afterimage.core.state.Keyring;
import io.afterimage.core.state.StateDatabase;
import io.afterimage.core.state.Transaction;
import io.afterimage.detector.erasure.ErasureIndex;
import io.afterimage.detector.erasure.IdentifierHistory;
import io.afterimage.detector.file.KnownVolumes;
import io.afterimage.detector.history.History;
import io.afterimage.detector.residue.ResidueTable;
import io.afterimage.rules.Ownership;
import org.jspecify.annotations.Nullable;

/** Asks for a new sweep when the operator wants one, or when more would match than before. */
public record SweepRequests(
    StateDatabase state,
    Keyring keyring,
    ErasureIndex index,
    IdentifierHistory identifiers,
    SweepCoverage sweeps,
    SweepPace pace,
    ResidueTable residueTable,
    KnownVolumes volumes,
    History history) {

  /**
   * Has everything read again for everyone, as after a restore that no log shows.
   *
   * @param forgetVolumesOf a store whose missing volumes are gone for good
   */
  public void byOperator(@Nullable String forgetVolumesOf, String by) {
    state.update(
        transaction -> {
          if (forgetVolumesOf != null) {
            volumes.forget(transaction, forgetVolumesOf);
            history.add(transaction, null, "volumes_forgotten", forgetVolumesOf, by, null);
          }
          sweeps.requestSweep(transaction);
          pace.hurry(transaction);
        });
  }

  /** Somebody is waiting for a verdict, so the next sweep begins without a rest. */
  public void hurry() {
    state.update(pace::hurry);
  }

  /** Has everything read again for those already erased, since a column is newly searched. */
  public void forLearntColumns(Transaction transaction) {
    if (index.holdsAnyone()) {
      sweeps.requestSweep(transaction);
    }
  }

  /** It commits with the rules, so that no verdict under new rules rests on an old sweep. */
  public void forRules(Transaction transaction, Ownership ownership) {
    String rules = keyring.digest(MatchingRules.text(ownership, sweeps.current().sites().keySet()));
    identifiers.adopt(transaction, ownership);
    if (sweeps.adoptRules(transaction, rules)) {
      residueTable.rereadAllSoon(transaction);
    }
  }
}
