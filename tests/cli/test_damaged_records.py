"""A damaged point of DHAT's, or sample of pprof's, is refused with its cause."""

from protobuf import message, pprof, varint
from support import Case, data, run

DHAT = """{"dhatFileVersion":2,"mode":"heap","verb":"Allocated","bklt":false,"bkacc":true
,"tu":"instrs","Mtu":"Minstr","cmd":"./app","pid":1,"te":9,"pps":
 [{"tb":1,"tbk":1,"rb":0,"wb":0,"fs":[1]}
 ,{"tb":123456789,"tbk":3
  ,"rb":0,"wb":20
  ,"acc":[3,-23,0]
  ,"fs":[1,2,3]
  }
 ,{"tb":2,"tbk":1,"rb":0,"wb":0,"fs":[2]}
 ]
,"ftbl":["[root]","0x1: load (a.c:1)","0x2: run (a.c:2)","0x3: main (a.c:3)"]}
"""


class Dhat(Case):
    def outcome(self, text, *options):
        """The result must not depend on the line ends."""
        results = [
            run("convert", "-", "--to", "hpz", *options, input=saved.encode(), status=None)
            for saved in [text, text.replace("\n", "\r\n")]
        ]
        plain, with_crlf = [(r.returncode, r.stdout, r.stderr.decode()) for r in results]
        self.assertEqual(plain, with_crlf)
        return plain

    def test_a_plain_point_counts_in_full(self):
        metrics = data("-", input=self.outcome(DHAT)[1])["metrics"]
        self.assertEqual((metrics["total-bytes"], metrics["write-bytes"]), (123456792, 20))

    def test_a_faulty_point_is_refused_at_its_line(self):
        for old, new, said in [
            ('"wb":20', '"wb":020', ":5: not valid JSON"),
            ('"wb":20', '"wb":2.5', ":5: expected a whole number"),
            ("123456789", "18446744073709551615", ":8: a sum overflows"),
            (',"wb":20', "", 'point 2 lacks "wb"'),
            ("[3,-23,0]", "[65536]", ":6: expected an access count"),
            ("[3,-23,0]", "[-0,1]", ":6: expected an access count"),
            ("[3,-23,0]", "[3,-65536,0]", ":6: access counts for a block of more"),
            ("[3,-23,0]", "[3,-23]", ":6: a repeat"),
            ("[1,2,3]", "[1,0]", ":7: expected a frame index"),
            ("[1,2,3]", "[1,]", ":7: not valid JSON"),
            ("[1,2,3]", "[4294967297]", "point 2 names frame 4294967297"),
            ("[1,2,3]", "[4]", "point 2 names frame 4"),
        ]:
            with self.subTest(new):
                self.assertIn(said, self.outcome(DHAT.replace(old, new))[2])

    def test_limits_hold(self):
        self.assertIn(":7: past the limit", self.outcome(DHAT, "--limit", "depth=2")[2])
        self.assertIn(":6: past the limit", self.outcome(DHAT, "--limit", "count=1")[2])


class PprofSamples(Case):
    def with_sample(self, sample):
        """The builder gives `main` the location 4."""
        return pprof("inuse_space/bytes", [("main", [100], {})], extra=[(2, sample)])

    def test_numbers_may_be_packed_and_other_fields_are_passed_over(self):
        unknown = message((9, 1), (10, b"text")) + b"\x5d1234" + b"\x6112345678"
        sample = message((1, varint(4) * 2), (1, 4)) + unknown + message((2, varint(300)))
        folded = run("convert", "-", "--to", "folded", input=self.with_sample(sample)).stdout
        self.assertEqual(sorted(folded.splitlines()), [b"main 100", b"main;main;main 300"])

    def test_a_damaged_sample_is_refused(self):
        for damage in [
            message((1, b"\x84")),  # a packed number that does not end
            b"\x0a\x05\x04",  # a field that is longer than its sample
            b"\x0d1234",  # a location of fixed width
            message((3, 1)),  # a label that is a number
            message((3, [(1, b"key")])),  # a key that is no index
        ]:
            with self.subTest(damage):
                content = self.with_sample(message((2, 1)) + damage)
                self.assertIn(b"a damaged field", run("-", input=content, status=3).stderr)
