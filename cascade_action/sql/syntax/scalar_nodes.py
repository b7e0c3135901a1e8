"""The kinds of node, by sqlglot's names, that give one value from one row, always the same, and have no effect."""

_OPERANDS = "Column Identifier Literal RawString National HexString Boolean Null Interval Var Paren Tuple Array"
_TYPES = "Cast TryCast Try Convert DataType DataTypeParam Collate ToBoolean ToChar ToDouble ToNumber NumberToStr"
_OPERATORS = """
    Add Sub Mul Div IntDiv Mod Pow Neg DPipe And Or Xor Not EQ NEQ GT GTE LT LTE NullSafeEQ NullSafeNEQ Is In Between
    Like ILike SimilarTo Escape BitwiseAnd BitwiseOr BitwiseXor BitwiseNot BitwiseLeftShift BitwiseRightShift"""
_CONDITIONS = "Case If Coalesce Nullif Nvl2 DecodeCase EqualNull Greatest Least"
_NUMBERS = """
    Abs Cbrt Ceil Floor Round Trunc Sign Sqrt Exp Ln Log Pi Degrees Radians Sin Cos Tan Asin Acos Atan Atan2 IsNan IsInf
    SafeAdd SafeSubtract SafeMultiply SafeDivide SafeNegate"""
_TEXT = """
    Concat ConcatWs Lower Upper Initcap Trim Pad Left Right Substring SubstringIndex Split SplitPart Strtok Replace
    Translate Overlay Stuff Reverse Length StrPosition Contains StartsWith EndsWith Ascii Chr Format Hex LowerHex Unhex
    ToBase64 FromBase64 MD5 MD5Digest SHA SHA1Digest SHA2 SHA2Digest FarmFingerprint
    RegexpLike RegexpILike RegexpFullMatch RegexpExtract RegexpSubstr RegexpReplace RegexpSplit RegexpCount"""
_TIMES = """
    Date Time Datetime Timestamp DateFromParts TimeFromParts TimestampFromParts MakeInterval AtTimeZone FromTimeZone
    ConvertTimezone Extract Year Quarter Month Week WeekOfYear Day DayOfMonth DayOfWeek DayOfYear Hour Minute Second
    LastDay AddMonths MonthsBetween DateAdd DateSub DateDiff DateTrunc DatetimeAdd DatetimeSub DatetimeDiff
    DatetimeTrunc TimeAdd TimeSub TimeDiff TimeTrunc TimestampAdd TimestampSub TimestampDiff TimestampTrunc
    StrToDate StrToTime StrToUnix ParseDatetime ParseTime TimeToStr TimeToUnix TimeStrToDate TimeStrToTime UnixToStr
    UnixToTime UnixDate UnixSeconds UnixMillis UnixMicros DateFromUnixDate FromISO8601Date FromISO8601Timestamp
    TsOrDsAdd TsOrDsDiff TsOrDsToDate TsOrDsToDatetime TsOrDsToTime TsOrDsToTimestamp"""
_NESTED = """
    Bracket ArraySize ArrayContains ArrayConcat ArrayToString StringToArray ParseJSON JSONExtract JSONExtractScalar
    JSONBExtract JSONBExtractScalar JSONValue JSONPath JSONPathRoot JSONPathKey JSONPathSubscript"""

SCALAR_NODES = frozenset(
    name
    for names in (_OPERANDS, _TYPES, _OPERATORS, _CONDITIONS, _NUMBERS, _TEXT, _TIMES, _NESTED)
    for name in names.split()
)
TIME_NODES = frozenset(_TIMES.split())

# sqlglot has a node for these only if it can tell the argument's type.
CONVERSIONS = frozenset(["to_timestamp", "to_timestamp_ntz", "to_timestamp_ltz", "to_timestamp_tz"])
