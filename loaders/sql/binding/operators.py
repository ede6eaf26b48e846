"""Operators and functions, by what they ask of their arguments' types."""

from sqlglot import exp


def _classes(names: str) -> frozenset[type]:
    """Releases of sqlglot differ in the functions that have a class."""
    return frozenset(getattr(exp, each) for each in names.split() if hasattr(exp, each))


ARITHMETIC = _classes("Add Sub Mul Div IntDiv Mod Neg")
NUMERIC = _classes(
    "Sum Avg Abs Round Ceil Floor Sqrt Pow Exp Ln Log Sign Stddev StddevPop StddevSamp Variance "
    "VariancePop Corr CovarPop CovarSamp SafeDivide Sin Cos Tan Cbrt"
)
STEPPED = _classes("Round Lag Lead NthValue Repeat")  # the second argument is a count
BITWISE = _classes("BitwiseAnd BitwiseOr BitwiseXor BitwiseNot BitwiseLeftShift BitwiseRightShift")
TEXTUAL = _classes(
    "Lower Upper Initcap Length Substring Trim Left Right Like ILike SimilarTo RegexpLike Pad "
    "RegexpReplace RegexpExtract Replace Split SplitPart StartsWith EndsWith StrPosition "
    "StrToDate StrToTime MD5 MD5Digest SHA SHA2 SHA1Digest SHA2Digest"
)
JOINING_TEXT = _classes("Concat ConcatWs DPipe GroupConcat")
TEMPORAL = _classes(
    "Extract Year Month Day Quarter Week DayOfWeek DayOfMonth DayOfYear DateTrunc TimestampTrunc "
    "DateAdd DateSub DateDiff TimestampAdd TimestampSub TimestampDiff LastDay TimeToStr AtTimeZone"
)
LOGICAL = _classes("And Or Not Xor LogicalAnd LogicalOr CountIf")
EQUALITY = _classes("EQ NEQ NullSafeEQ NullSafeNEQ In SubqueryPredicate")
ORDERING = _classes("LT LTE GT GTE Between")
EXTREMES = _classes("Min Max Greatest Least Ordered Median")
CHOOSING = _classes("Coalesce Nullif Case If Greatest Least Union Intersect Except")
KEEPING = _classes(
    "Min Max AnyValue First Last FirstValue LastValue NthValue Lag Lead Distinct IgnoreNulls "
    "RespectNulls Any All Ordered Prior Kwarg"
)
INDIFFERENT = _classes("Count ApproxDistinct Is Exists Tuple ArrayAgg Array Struct PropertyEQ")
COUNTING = _classes("Count RowNumber Rank DenseRank Ntile CountIf")
HASHES = _classes(
    "MD5 MD5Digest SHA SHA2 SHA1Digest SHA2Digest FarmFingerprint StandardHash CityHash64 Hash"
)
HASH_NAMES = frozenset(
    "hash md5 sha1 sha2 sha224 sha256 sha384 sha512 xxhash64 hashbytes digest hmac crypt "  # noqa: SIM905
    "murmur3 ora_hash fnv_hash siphash64 md5_number".split()
)
