"""The Python package, on the real program."""

import tempfile
import unittest

import storyworld


class Checking(unittest.TestCase):
    def test_stories_get_their_results_in_order(self):
        slip = "Marta had grey eyes. It rained all day. Marta's brown eyes narrowed."
        with tempfile.TemporaryDirectory() as cache, storyworld.Checker(["--cache-dir", cache]) as checker:
            self.assertEqual(checker.check(slip)["findings"][0]["evidence"][0]["quote"], "Marta had grey eyes.")
            results = checker.check_all({"id": number, "text": "", "pad": "x" * 9000} for number in range(40))
            self.assertEqual([(one["id"], one["status"]) for one in results], [(at, "empty") for at in range(40)])

    def test_a_failure_is_raised_with_its_cause(self):
        with (
            storyworld.Checker(["--schema", "nothing"]) as checker,
            self.assertRaisesRegex(storyworld.Error, "no schema"),
        ):
            checker.check("It rained.")
