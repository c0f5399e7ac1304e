// The words of a fit, in English and Japanese.

import { isJapanese, translator } from "./language.js";

export const t = translator({
  report: ["Report", "レポート"],
  madeBy: ["Made by kusari {version}.", "kusari {version} で作成。"],
  converged: ["Converged", "収束しました"],
  notConverged: [
    "Not converged. Do not rely on these results.",
    "収束していません。この結果は信頼できません。",
  ],
  interrupted: ["The run was stopped before it had all its draws.", "実行は途中で中断されました。"],
  facts: [
    "Chains: {chains} · draws in each: {draws} · warm-up: {warmup} · thinning: {thin} · seed: {seed}",
    "連鎖 {chains} 本 · 各 {draws} ドロー · ウォームアップ {warmup} · 間引き {thin} · シード {seed}",
  ],
  summary: ["Summary", "要約"],
  traces: ["Traces", "トレース"],
  mixing: ["Mixing", "混合"],
  forest: ["Forest", "フォレスト"],
  pairs: ["Pairs", "ペア"],
  predictive: ["Predictive check", "事後予測チェック"],
  model: ["Model", "モデル"],
  filter: ["Filter by name", "名前で絞り込む"],
  order: ["Order", "並び順"],
  asStored: ["As in the model", "モデルの順"],
  byRHat: ["Highest R-hat", "R-hat の高い順"],
  byEss: ["Lowest ESS", "ESS の低い順"],
  range: ["{first}–{last} of {count}", "{count} 件中 {first}–{last}"],
  previous: ["Previous", "前へ"],
  next: ["Next", "次へ"],
  noMatch: ["No name matches.", "一致する名前がありません。"],
  unlisted: [
    "{count} more scalars are judged but not listed.",
    "ほかの {count} 個のスカラーは、判定には含まれますが表示されません。",
  ],
  somePlotted: [
    "A report plots some elements of each variable, and those that mixed worst. `kusari serve DIR` plots all.",
    "レポートには、各変数の一部の要素と、混合が最も悪い要素だけを描きます。すべて見るには `kusari serve DIR` を使ってください。",
  ],
  name: ["Name", "名前"],
  mean: ["Mean", "平均"],
  sd: ["SD", "標準偏差"],
  essBulk: ["Bulk ESS", "ESS（中心）"],
  essTail: ["Tail ESS", "ESS（裾）"],
  shape: ["Shape", "形状"],
  chain: ["Chain {number}", "連鎖 {number}"],
  someChains: [
    "The first {shown} of {count} chains are drawn.",
    "{count} 本のうち最初の {shown} 本を描いています。",
  ],
  draw: ["draw", "ドロー"],
  lag: ["lag", "ラグ"],
  rank: ["rank among all draws", "全ドロー中の順位"],
  traceOf: ["Trace of {name}", "{name} のトレース"],
  densityOf: ["Posterior of {name}", "{name} の事後分布"],
  ranksOf: ["Ranks of {name}", "{name} の順位"],
  autocorrelationOf: ["Autocorrelation of {name}", "{name} の自己相関"],
  mixingNote: [
    "Chains that mix well have level rank bars, and an autocorrelation that falls quickly to zero.",
    "よく混合した連鎖では、順位の棒が平らに並び、自己相関がすぐに 0 に近づきます。",
  ],
  forestTitle: ["Medians, with 50% and 95% intervals", "中央値と 50%・95% 区間"],
  across: ["Across", "横軸"],
  up: ["Up", "縦軸"],
  pairTitle: ["{y} against {x}", "{x} と {y} の同時分布"],
  draws: ["Draws", "ドロー"],
  divergent: ["Divergent draws", "発散したドロー"],
  observed: ["Observed", "観測値"],
  replicated: ["Replicated", "複製データ"],
  overlayOf: ["Distribution of {name}, observed and replicated", "{name} の分布（観測値と複製データ）"],
  intervalsOf: [
    "50% and 95% predictive intervals of {name} ({shown} of {count})",
    "{name} の 50%・95% 予測区間（{count} 個中 {shown} 個）",
  ],
  observation: ["observation", "観測"],
  unknowns: ["Unknowns", "未知量"],
  sampler: ["Sampler", "サンプラー"],
  acceptance: ["Acceptance", "採択率"],
  divergences: ["Divergences", "発散"],
});

/** The engine words a finding in English. These say the same. @type {Record<string, string>} */
const FINDINGS = {
  non_finite:
    "{who} の {draws} 個のドローが NaN または無限大です。オーバーフロー、ゼロ除算、負の数の対数や平方根がないか確かめてください。",
  nothing_moved: "どの値もまったく動いていません。未知量を記録するか、初期値やステップ幅を変えてください。",
  never_moved:
    "{who} は連続な未知量ですが、すべてのドローで同じ値です。初期値やサンプラーを変えるか、ステップ幅を小さくしてください。",
  stuck_chain:
    "連鎖 {chain} で {who} が動かなくなりました。初期値やサンプラーを変えるか、ウォームアップを延ばしてください。",
  separate_modes:
    "各連鎖はよく混合していますが、{who} で一致しません（R-hat {r_hat}）。ドローを増やしても解決しにくいので、ラベルや符号に制約を付けるか、事前分布を強めるか、峰ごとに報告してください。",
  drift:
    "{who} が落ち着きません。事後分布が非正則かもしれません。正則な事前分布を与え、データから識別できるか確かめてください。",
  divergences:
    "{draws} ドロー中 {divergent} 個が発散したため、結果が偏っているおそれがあります。ウォームアップの延長や、尺度の事前分布の見直しを試してください。平坦な事前分布では、事後分布が非正則な場合もあります。",
  too_short: "各連鎖 {draws} ドローでは診断できません。ドローを増やしてください。",
  high_r_hat: "{who} の R-hat が {r_hat} と高すぎます。ドローを増やすか、ウォームアップを延ばしてください。",
  low_ess: "{who} の有効サンプルサイズは {ess} で、{target} に届きません。ドローを増やしてください。",
};

/** @param {Finding & {r_hat?: number, ess?: number}} finding */
export function wordFinding(finding) {
  if (!isJapanese() || !FINDINGS[finding.kind]) return finding.english;
  const who = finding.others ? `${finding.variable}（ほか ${finding.others} 個）` : finding.variable;
  // Rounded away from their limits, so that a failing figure never reads as a passing one.
  const figures = { r_hat: Math.ceil(1000 * (finding.r_hat ?? 0)) / 1000, ess: Math.floor(finding.ess ?? 0) };
  return translator({ finding: ["", FINDINGS[finding.kind]] })("finding", { ...finding, ...figures, who });
}
