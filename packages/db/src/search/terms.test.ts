import fc from "fast-check";
import { expect, test } from "vitest";
import { needleOf, searchEntry, termsOf } from "./terms.ts";

/** Whether the text matches, having checked that the index would then give the entry. */
function finds(phrase: string, body: string): boolean {
  const { text, terms } = searchEntry({ issue: 7, title: "", body });
  const needle = needleOf(phrase);
  if (needle === null || !text.includes(needle)) return false;
  expect(terms).toEqual(expect.arrayContaining(termsOf([needle])));
  return true;
}

test.for([
  ["STRASSE", "Die Straße"],
  ["straße", "STRAẞE"],
  ["cafe", "Café"],
  ["ОШИБКА", "ошибка входа"],
  ["ΟΔΟΣ", "οδόστρωμα"],
  ["istanbul", "İSTANBUL"],
  ["ışık", "IŞIK"],
  ["検索", "全文検索を追加"],
  ["索", "全文検索を追加"],
  ["api", "新しいＡＰＩを追加"],
  ["로그인", "소셜로그인을 고치다"],
  ["ค้นหา", "เพิ่มการค้นหาใหม่"],
  ["खोज", "नई खोज"],
  ["بحث", "بَحْث جديد"],
  ["بحث", "إصلاح البحث"],
  ["באג", "תקן את הבאג"],
  ["lodz", "Łódź"],
  ["dang nhap", "Đăng nhập"],
  ["config", "parseConfigFile"],
  ["b", "a b c"],
  ["don't", "Don’t"],
  ["c++", "Use C++20"],
  ["🐛", "Fix🐛now"],
  ["#7", ""],
  ["7", ""],
  ["1234567", "commit 12345678ab"],
] as const)("%s finds %s", ([phrase, body]) => expect(finds(phrase, body)).toBe(true));

test.for([
  ["api", "rapid"],
  ["12", "120 and 312"],
  ["#12", "12 of #120"],
  ["c++", "c and css"],
  ["検索", "索引の検査"],
  ["か", "が"],
  ["\u200b", "anything"],
] as const)("%s does not find %s", ([phrase, body]) => expect(finds(phrase, body)).toBe(false));

test("any word of a text finds it, through the index too", () => {
  const word = fc.oneof(fc.string({ unit: "grapheme", maxLength: 6 }), fc.string({ maxLength: 6 }));
  fc.assert(
    fc.property(fc.array(word), (words) => words.every((each) => !needleOf(each) || finds(each, words.join(" ")))),
  );
});

test("an entry is bounded, however much its text grows in folding", () => {
  expect(searchEntry({ issue: 1, title: "", body: "ﷺ".repeat(150_000) }).text.length).toBeLessThan(310_000);
});
