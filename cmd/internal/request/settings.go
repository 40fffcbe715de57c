package request

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/lexspace/lexspace/cmd/internal/option"
	"github.com/lexspace/lexspace/engine/forms"
	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index/text"
)

// PhrasePasses is the default of Forms.PhrasePasses under [Build.Phrases]. It finds phrases of up to four words.
const PhrasePasses = 2

// SpaceSettings returns the preset with the user's changes, checked, and with the lists that they name read.
func (b *Build) SpaceSettings() (space.Settings, error) {
	s, err := space.Preset(b.Preset)
	if err != nil {
		return s, usageError{err}
	}
	if err := b.changeSettings(&s); err != nil {
		return s, usageError{err}
	}
	var stopErr, lemmaErr error
	if b.StopList != nil {
		s.Forms.Stop = b.StopList
	} else if b.given("Build.StopWords") {
		var warnings []string
		s.Forms.Stop, warnings, stopErr = forms.ReadStopWords(b.StopWords)
		b.warnAll(warnings)
	}
	if b.given("Build.Lemmas") {
		s.Forms.Lemmas, lemmaErr = forms.ReadLemmas(b.Lemmas)
	}
	return s, errors.Join(stopErr, lemmaErr)
}

// changeSettings copies the given settings to s, and makes the others follow them.
func (b *Build) changeSettings(s *space.Settings) error {
	if b.given("Settings.MaxContext") { // a count that the user chose is meant as it stands
		s.ScaleMaxContext = false
	}
	if b.Contexts == "documents" || b.Settings.ByDocument { // the preset chose it for its window
		s.Thin = 0
	}
	s.SpellIDs = b.Settings.Spelling > 0
	given := option.Fields(&b.Settings)
	for i, field := range option.Fields(s) {
		if b.Given(field.Name) {
			field.Value.Set(given[i].Value)
		}
	}
	if err := cmp.Or(b.changeContexts(s), b.changeWindow(s), b.changeForms(&s.Forms), b.refuseUseless(s), b.RefuseUselessFor(b.Format.Tokenizer)); err != nil {
		return err
	}
	return s.Check()
}

func (b *Build) changeContexts(s *space.Settings) error {
	switch {
	case b.Contexts == "documents":
		s.ByDocument = true
	case b.Contexts == "window" && s.ByDocument:
		return fmt.Errorf("the preset %s has documents as its contexts", b.Preset)
	case b.Contexts != "window" && b.Contexts != "":
		return fmt.Errorf("unknown contexts %q: use window or documents", b.Contexts)
	}
	return nil
}

func (b *Build) changeWindow(s *space.Settings) error {
	weights := b.WindowWeights
	if b.Window == "" {
		if weights != nil {
			s.Left, s.Right = weights, weights
		}
		return nil
	}
	before, after, uneven := strings.Cut(b.Window, "+")
	if !uneven {
		after = before
	}
	left, errLeft := strconv.ParseUint(before, 10, 16)
	right, errRight := strconv.ParseUint(after, 10, 16)
	widest := int(max(left, right))
	if errLeft != nil || errRight != nil || widest > space.MaxWindow {
		return fmt.Errorf("the value of Build.Window must be up to %d words on a side, such as 5 or 3+1, not %q", space.MaxWindow, b.Window)
	}
	if weights == nil {
		weights = s.WindowWeights(widest)
	}
	if len(weights) != widest {
		return fmt.Errorf("a window of %s needs %d weights, but Build.WindowWeights has %d", b.Window, widest, len(weights))
	}
	s.Left, s.Right = weights[:left], weights[:right]
	return nil
}

// changeForms spells out the defaults and the stemmer's name, since a space's header records them.
func (b *Build) changeForms(f *space.Forms) (err error) {
	f.Tagger = b.Tagger
	if b.Phrases {
		f.PhrasePasses = cmp.Or(f.PhrasePasses, PhrasePasses)
	}
	if b.given("Forms.Stem") {
		f.Stem, err = forms.Language(f.Stem)
	}
	return err
}

// refuseUseless refuses given settings that the build would ignore.
func (b *Build) refuseUseless(s *space.Settings) error {
	given := b.Settings
	switch {
	case s.Rounds == 0 && (given.Core != 0 || given.Power != 0 || given.Sides != 0 || given.Spelling != 0 || given.Plain):
		return errors.New("a core, a power, sides and spelling need at least one round of reflection")
	case s.Rounds == 0 && (given.Damping != 0 || given.CapRepeats || given.Communities):
		return errors.New("damping, a cap on repeats and communities need at least one round of reflection")
	case s.Rounds == 0 && given.FloatRows != 0:
		return errors.New("rows are rounded only after at least one round of reflection, so Settings.FloatRows would do nothing")
	case given.Families != 0 && (s.Rounds == 0 || s.Spelling == 0):
		return errors.New("families are found by spelling, and need at least one round of reflection")
	case !s.ByDocument:
		return nil
	case b.Window != "" || len(b.WindowWeights)+len(given.Left)+len(given.Right) > 0:
		return errors.New("documents as contexts leave no use for a window")
	case given.MinContext != 0 || given.MaxContext != 0:
		return errors.New("documents as contexts leave no use for a range of context counts")
	case given.Sides != 0 || given.Communities:
		return errors.New("documents as contexts have no sides and no communities")
	}
	return nil
}

// RefuseUselessFor refuses given settings that a build would ignore under a tokenizer.
func (b *Build) RefuseUselessFor(tokenizer text.Tokenizer) error {
	switch given := b.Settings; {
	case tokenizer != text.Whitespace:
		return nil
	case given.CapRepeats || given.Communities:
		return errors.New("the whitespace tokenizer's tokens may be ids, so it has no cap on repeats and no communities: leave out Settings.CapRepeats and Settings.Communities")
	case given.Families != 0 && given.Spelling == 0:
		return errors.New("families are found by spelling, which the whitespace tokenizer leaves out unless Settings.Spelling is given too")
	}
	return nil
}

// refuseSettings refuses all but the allowed settings beside an option that takes them from a file.
func (b *Build) refuseSettings(beside string, allowed ...string) error {
	names := []string{"Build.Preset", "Build.Contexts", "Build.Window", "Build.WindowWeights", "Build.Phrases", "Build.StopWords", "Build.Lemmas"}
	for _, field := range option.Fields(&b.Settings) {
		names = append(names, field.Go)
	}
	for _, name := range names {
		if b.given(name) && !slices.Contains(allowed, name) {
			return usagef("%s cannot go with %s, which takes its settings from that file", name, beside)
		}
	}
	return nil
}
